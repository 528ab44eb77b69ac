#include "core/data/common/Bytes.h"
#include "core/data/images/Codecs.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace latentlens::data {

int exifOrientation(std::string_view exif)
{
    using namespace std::string_view_literals;
    if (exif.starts_with("Exif\0\0"sv))
        exif.remove_prefix(6);
    constexpr int orientationTag = 0x0112;
    constexpr int longType = 4;
    const std::endian order = exif.starts_with("MM") ? std::endian::big : std::endian::little;
    const std::size_t directory = integerAt<std::uint32_t>(exif, 4, order);
    const std::size_t entries = integerAt<std::uint16_t>(exif, directory, order);
    for (std::size_t at = directory + 2; at < directory + 2 + 12 * entries; at += 12) {
        if (integerAt<std::uint16_t>(exif, at, order) != orientationTag)
            continue;
        const std::uint32_t value = integerAt<std::uint16_t>(exif, at + 2, order) == longType
                                        ? integerAt<std::uint32_t>(exif, at + 8, order)
                                        : integerAt<std::uint16_t>(exif, at + 8, order);
        return value >= 1 && value <= 8 ? int(value) : 1;
    }
    return 1;
}

cv::Mat upright(const cv::Mat &image, int orientation)
{
    // 5 to 8 are 1 to 4 after a transposition. OpenCV flips left to right for 1, both ways for -1.
    constexpr std::array flipCodes = {1, -1, 0};
    cv::Mat turned = orientation > 4 ? cv::Mat(image.t()) : image;
    if ((orientation - 1) % 4 < 1)
        return turned;
    cv::Mat flipped;
    cv::flip(turned, flipped, flipCodes[(orientation - 2) % 4]);
    return flipped;
}

cv::Mat convertColour(const cv::Mat &image, int code, int channels)
{
    // OpenCV shares out rows among its threads, so one row at a time stays on this one.
    const cv::Mat rows = image.isContinuous() ? image.reshape(0, 1) : image;
    cv::Mat result(rows.size(), CV_MAKETYPE(image.depth(), channels));
    for (int y = 0; y < rows.rows; ++y)
        cv::cvtColor(rows.row(y), result.row(y), code);
    return result.reshape(0, image.rows);
}

cv::Mat withoutAlpha(const cv::Mat &image)
{
    const int kept = image.channels() < 3 ? 1 : 3;
    if (image.channels() == kept)
        return image;
    cv::Mat result(image.size(), CV_MAKETYPE(image.depth(), kept));
    constexpr std::array fromTo = {0, 0, 1, 1, 2, 2};
    cv::mixChannels(&image, 1, &result, 1, fromTo.data(), kept);
    return result;
}

cv::Mat cmykToRgb(const cv::Mat &cmyk)
{
    cv::Mat rgb(cmyk.size(), CV_8UC3);
    for (int y = 0; y < cmyk.rows; ++y) {
        const uchar *inks = cmyk.ptr(y);
        uchar *colours = rgb.ptr(y);
        for (int x = 0; x < cmyk.cols; ++x, inks += cmyk.channels()) {
            const int paper = 255 - inks[3];
            for (int channel = 0; channel < 3; ++channel)
                *colours++ = uchar(paper - (inks[channel] * paper + 127) / 255);
        }
    }
    return rgb;
}

cv::Mat scaledToUnit(const cv::Mat &image, int white)
{
    cv::Mat result(image.size(), CV_32FC(image.channels()));
    for (int y = 0; y < image.rows; ++y)
        std::transform(image.ptr<ushort>(y), image.ptr<ushort>(y) + image.cols * image.channels(),
                       result.ptr<float>(y),
                       [&](int value) { return float(std::min(value, white)) / float(white); });
    return result;
}

} // namespace latentlens::data
