#include "core/data/transforms/Effects.h"

#include <opencv2/core.hpp>

#include <Eigen/Core>

#include <bit>
#include <cmath>

namespace latentlens::data {
namespace {

/// Diamond-square on a torus, whose side is a power of two.
std::vector<float> plasma(int side, double decay, RandomStream &random)
{
    std::vector<float> map(std::size_t(side) * side);
    const int mask = side - 1;
    const auto row = [&](int y) { return map.data() + std::ptrdiff_t(y & mask) * side; };
    float roughness = 1;
    for (int step = side; step >= 2; step /= 2) {
        const int half = step / 2;
        // One draw serves two points.
        const auto low = [&](std::uint64_t bits) { return roughness * float(std::int32_t(bits)); };
        const auto high = [&](std::uint64_t bits) { return low(bits >> 32); };
        for (int y = 0; y < side; y += step) {
            const float *above = row(y);
            const float *below = row(y + step);
            float *middle = row(y + half);
            for (int x = 0; x < side; x += step) {
                const int right = (x + step) & mask;
                middle[x + half] =
                    (above[x] + above[right] + below[x] + below[right]) / 4 + low(random.next());
            }
        }
        for (int y = 0; y < side; y += step) {
            float *top = row(y);
            float *middle = row(y + half);
            const float *above = row(y - half);
            const float *below = row(y + step);
            for (int x = 0; x < side; x += step) {
                const std::uint64_t bits = random.next();
                top[x + half] =
                    (top[x] + top[(x + step) & mask] + above[x + half] + middle[x + half]) / 4 + low(bits);
                middle[x] =
                    (top[x] + below[x] + middle[(x - half) & mask] + middle[x + half]) / 4 + high(bits);
            }
        }
        // Hendrycks and Dietterich multiply by their amplitude twice.
        roughness /= float(decay * decay);
    }
    return map;
}

/// One value for each pixel, as one for each of the image's values.
std::vector<float> overChannels(std::vector<float> layer, int channels)
{
    if (channels == 1)
        return layer;
    std::vector<float> values(3 * layer.size());
    for (std::size_t pixel = 0; pixel < layer.size(); ++pixel)
        values[3 * pixel] = values[3 * pixel + 1] = values[3 * pixel + 2] = layer[pixel];
    return values;
}

LATENTLENS_VECTORISED void addLayer(const uchar *levels, const float *layer, uchar *result, int count,
                                    float gain, float layerGain, float offset)
{
    for (int i = 0; i < count; ++i)
        result[i] = toLevel(gain * float(levels[i]) + layerGain * layer[i] + offset);
}

LATENTLENS_VECTORISED void veil(const uchar *levels, const float *cover, uchar *result, int count, float base,
                                float shade)
{
    for (int i = 0; i < count; ++i)
        result[i] =
            toLevel(float(levels[i]) + (1 - (1 - base) * (1 - cover[i])) * (shade - float(levels[i])));
}

struct Streaks
{
    double density = 0;
    double length = 0;
    double slant = 0; ///< Pixels across for each one down.
    double opacity = 0;
};

/// How much of each pixel the streaks cover. They fade towards their ends and sides.
std::vector<float> coverOf(cv::Size size, const Streaks &streaks, RandomStream &random)
{
    std::vector<float> cover(size.area());
    const double overhang = std::abs(streaks.slant) * streaks.length;
    const double width = size.width + 2 * overhang;
    const double height = size.height + streaks.length;
    for (long left = std::max(1L, std::lround(streaks.density * width * height / 1024)); left > 0; --left) {
        const double startX = random.uniform() * width - overhang;
        const double startY = random.uniform() * height - streaks.length;
        const double length = streaks.length * (0.7 + 0.6 * random.uniform());
        const double opacity = streaks.opacity * (0.6 + 0.4 * random.uniform());
        for (int y = std::max(0, int(std::ceil(startY))); y < size.height && y < startY + length; ++y) {
            const double along = (y - startY) / length;
            const double x = startX + streaks.slant * (y - startY);
            const double strength = opacity * 4 * along * (1 - along);
            const int nearest = cvRound(x);
            for (int column = std::max(nearest - 1, 0); column <= std::min(nearest + 1, size.width - 1);
                 ++column) {
                float &value = cover[std::size_t(y) * size.width + column];
                value += (1 - value) * float(strength * (1 - std::abs(column - x) / 1.5));
            }
        }
    }
    return cover;
}

cv::Mat withStreaks(const cv::Mat &image, const Streaks &streaks, double whitening, float shade,
                    RandomStream &random)
{
    const std::vector cover = overChannels(coverOf(image.size(), streaks, random), image.channels());
    cv::Mat result(image.size(), image.type());
    veil(image.data, cover.data(), result.data, valueCount(image), float(whitening), shade);
    return result;
}

// OpenCV's own reductions ask for the processor's make at each call, even with Intel's routines off.
std::pair<double, double> rangeOf(const std::vector<float> &values)
{
    const auto all = Eigen::Map<const Eigen::ArrayXf>(values.data(), std::ssize(values));
    return {all.minCoeff(), all.maxCoeff()};
}

int brightestOf(const uchar *values, std::int64_t count)
{
    return Eigen::Map<const Eigen::ArrayX<uchar>>(values, count).maxCoeff();
}

} // namespace

cv::Mat fog(const cv::Mat &image, double strength, double decay, RandomStream &random)
{
    // The cap keeps a long thin image from asking for a huge square. The map repeats without a seam.
    const int side = int(std::bit_ceil(unsigned(std::clamp(std::max(image.rows, image.cols), 2, 4096))));
    std::vector map = plasma(side, decay, random);
    const auto [lowest, highest] = rangeOf(map);
    std::vector<float> layer(image.total());
    for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.cols; x += side)
            std::copy_n(&map[std::size_t(y % side) * side], std::min(side, image.cols - x),
                        &layer[std::size_t(y) * image.cols + x]);
    }
    layer = overChannels(std::move(layer), image.channels());

    const double brightest = brightestOf(image.data, valueCount(image)) / 255.0;
    const double gain = brightest / (brightest + strength);
    const double layerGain = highest > lowest ? 255 * gain * strength / (highest - lowest) : 0;
    cv::Mat result(image.size(), image.type());
    addLayer(image.data, layer.data(), result.data, valueCount(image), float(gain), float(layerGain),
             float(-lowest * layerGain));
    return result;
}

cv::Mat rain(const cv::Mat &image, double density, double length, RandomStream &random)
{
    const double slant = (0.15 + 0.35 * random.uniform()) * (random.below(2) ? 1 : -1);
    return withStreaks(image, {density, length, slant, 0.55}, 0, 220, random);
}

cv::Mat snow(const cv::Mat &image, double density, double whitening, RandomStream &random)
{
    const double length = std::max(3.0, std::min(image.rows, image.cols) / 40.0);
    return withStreaks(image, {density, length, random.uniform() - 0.5, 1}, whitening, 255, random);
}

} // namespace latentlens::data
