#include "core/data/images/Codecs.h"
#include "core/data/images/ImageFiles.h"
#include "core/data/images/Resize.h"
#include "core/data/transforms/Effects.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <cmath>

namespace latentlens::data {
namespace {

std::vector<float> standardNormals(int count, RandomStream &random)
{
    std::vector<float> values(count);
    cv::RNG(random.next()).fill(values, cv::RNG::NORMAL, 0, 1);
    return values;
}

/// Exact for small means. Above them, the normal value with a correction for skew is as good.
double poisson(double mean, double normal, RandomStream &random)
{
    if (mean > 12)
        return std::floor(mean + std::sqrt(mean) * normal + (normal * normal - 1) / 6 + 0.5);
    int count = 0;
    double chance = std::exp(-mean);
    double rest = random.uniform() - chance;
    while (rest > 0 && count < 100) {
        chance *= mean / ++count;
        rest -= chance;
    }
    return count;
}

} // namespace

cv::Mat gaussianNoise(const cv::Mat &image, double sigma, RandomStream &random)
{
    const std::vector normals = standardNormals(valueCount(image), random);
    cv::Mat result(image.size(), image.type());
    std::transform(normals.begin(), normals.end(), image.data, result.data,
                   [gain = float(255 * sigma)](float normal, uchar level) {
                       return toLevel(float(level) + gain * normal);
                   });
    return result;
}

cv::Mat shotNoise(const cv::Mat &image, double photons, RandomStream &random)
{
    const std::vector normals = standardNormals(valueCount(image), random);
    cv::Mat result(image.size(), image.type());
    for (std::size_t i = 0; i < normals.size(); ++i)
        result.data[i] =
            toLevel(float(poisson(image.data[i] * photons / 255, normals[i], random) * 255 / photons));
    return result;
}

cv::Mat impulseNoise(const cv::Mat &image, double share, RandomStream &random)
{
    cv::Mat result = image.clone();
    for (uchar &level : std::span(result.data, valueCount(result))) {
        if (const double draw = random.uniform(); draw < share)
            level = draw < share / 2 ? 0 : 255;
    }
    return result;
}

cv::Mat jpeg(const cv::Mat &image, int quality)
{
    std::vector<uchar> bytes;
    cv::imencode(".jpg", image.channels() == 1 ? image : convertColour(image, cv::COLOR_RGB2BGR, 3), bytes,
                 {cv::IMWRITE_JPEG_QUALITY, quality});
    return decodeJpeg({reinterpret_cast<const char *>(bytes.data()), bytes.size()}, {}).pixels;
}

cv::Mat pixelate(const cv::Mat &image, double factor)
{
    using Filter = Preprocessing::Interpolation;
    const cv::Size coarse(std::max(1, int(image.cols * factor)), std::max(1, int(image.rows * factor)));
    const cv::Mat blocks = resizeWindow(image, coarse, cv::Rect(cv::Point(), coarse), Filter::Box);
    return resizeWindow(blocks, image.size(), cv::Rect(cv::Point(), image.size()), Filter::Nearest).clone();
}

} // namespace latentlens::data
