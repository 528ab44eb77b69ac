#include "core/data/transforms/Effects.h"

#include <opencv2/core.hpp>

#include <array>

namespace latentlens::data {
namespace {

/// A multiple of both channel counts and of the vectors' width.
constexpr int period = 96;

LATENTLENS_VECTORISED void scaleLevels(const uchar *levels, uchar *result, int count, float gain,
                                       const std::array<float, period> &offsets)
{
    for (int start = 0; start < count; start += period) {
        const int length = std::min(period, count - start);
        for (int i = 0; i < length; ++i)
            result[start + i] = toLevel(gain * float(levels[start + i]) + offsets[i]);
    }
}

cv::Mat scaled(const cv::Mat &image, double gain, const cv::Scalar &offset)
{
    std::array<float, period> offsets;
    for (int i = 0; i < period; ++i)
        offsets[i] = float(offset[image.channels() == 1 ? 0 : i % 3]);
    cv::Mat result(image.size(), image.type());
    scaleLevels(image.data, result.data, valueCount(image), float(gain), offsets);
    return result;
}

/// With hue and value kept, each channel's gap to the brightest grows as the saturation does.
LATENTLENS_VECTORISED void saturatePixels(const uchar *__restrict rgb, uchar *__restrict result, int count,
                                          float factor, float offset)
{
    for (int i = 0; i < count; i += 3) {
        const int value = std::max(std::max(rgb[i], rgb[i + 1]), rgb[i + 2]);
        const int chroma = value - std::min(std::min(rgb[i], rgb[i + 1]), rgb[i + 2]);
        const float wanted = std::min(float(chroma) * factor + float(value) * offset, float(value));
        const float gain = wanted / float(std::max(chroma, 1));
        // Grey has the hue of red.
        const int grey = chroma == 0;
        result[i] = toLevel(float(value) - gain * float(value - rgb[i]));
        result[i + 1] = toLevel(float(value) - gain * float(value - rgb[i + 1] + grey));
        result[i + 2] = toLevel(float(value) - gain * float(value - rgb[i + 2] + grey));
    }
}

} // namespace

cv::Mat saturate(const cv::Mat &image, double factor, double offset)
{
    cv::Mat result = image.clone();
    if (image.channels() == 3)
        saturatePixels(image.data, result.data, valueCount(image), float(factor), float(offset));
    return result;
}

cv::Mat contrast(const cv::Mat &image, double factor)
{
    // cv::sum is slow on small images, since it asks for the processor's make at each call.
    cv::Scalar sums;
    const int channels = image.channels();
    const std::int64_t count = valueCount(image);
    for (int channel = 0; channel < channels; ++channel) {
        std::int64_t sum = 0;
        for (std::int64_t at = channel; at < count; at += channels)
            sum += image.data[at];
        sums[channel] = double(sum);
    }
    return scaled(image, factor, sums * ((1 - factor) / double(image.total())));
}

cv::Mat brighten(const cv::Mat &image, double amount)
{
    if (image.channels() == 1)
        return scaled(image, 1, 255 * amount);
    cv::Mat result(image.size(), image.type());
    for (int i = 0; i < valueCount(image); i += 3) {
        const uchar *rgb = image.data + i;
        const float value = std::max({rgb[0], rgb[1], rgb[2]});
        const float wanted = std::min(value + float(255 * amount), 255.0F);
        for (int channel = 0; channel < 3; ++channel)
            result.data[i + channel] = toLevel(value > 0 ? float(rgb[channel]) * wanted / value : wanted);
    }
    return result;
}

} // namespace latentlens::data
