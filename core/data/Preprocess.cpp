#include "core/data/Preprocess.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/data/images/Codecs.h"
#include "core/data/images/Resize.h"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <array>
#include <cmath>

namespace latentlens {
using namespace data;
namespace {

cv::Mat withoutMargins(const cv::Mat &image, const Preprocessing::Margins &crop)
{
    const std::int64_t width = std::int64_t(image.cols) - crop.left - crop.right;
    const std::int64_t height = std::int64_t(image.rows) - crop.top - crop.bottom;
    if (std::min({crop.left, crop.top, crop.right, crop.bottom}) < 0)
        throw Error(Error::Kind::Usage, {}, "A margin of the crop is negative.",
                    "Give margins of 0 or more.");
    if (width <= 0 || height <= 0)
        throw Error(
            Error::Kind::Input, {},
            fmt::format("The crop leaves nothing of an image of {} x {} pixels.", image.cols, image.rows),
            "Crop less, or use larger images.");
    return image(cv::Rect(crop.left, crop.top, int(width), int(height)));
}

/// ITU-R 601 luma, in the 16-bit fixed point of Pillow's convert("L"). OpenCV's rounds differently.
cv::Mat toGrey(const cv::Mat &rgb)
{
    if (rgb.depth() != CV_8U)
        return convertColour(rgb, cv::COLOR_RGB2GRAY, 1);
    cv::Mat grey(rgb.size(), CV_8U);
    for (int y = 0; y < rgb.rows; ++y) {
        const uchar *pixel = rgb.ptr(y);
        for (uchar &value : std::span(grey.ptr(y), grey.cols)) {
            value = uchar((pixel[0] * 19595 + pixel[1] * 38470 + pixel[2] * 7471 + 0x8000) >> 16);
            pixel += 3;
        }
    }
    return grey;
}

/// As torchvision's Resize, which rounds the longer side down.
cv::Size withShorterSide(cv::Size size, int side)
{
    const double longer =
        double(side) * std::max(size.width, size.height) / std::min(size.width, size.height);
    if (longer > 1 << 24)
        throw Error(
            Error::Kind::Limit, {},
            fmt::format("An image of {} x {} pixels is too narrow to be scaled to a shorter side of {}.",
                        size.width, size.height, side),
            "Crop the image.");
    return size.width <= size.height ? cv::Size(side, int(longer)) : cv::Size(int(longer), side);
}

/// As torchvision's CenterCrop: Python rounds halves to even, and odd padding puts its spare pixel last.
int centredStart(int whole, int part)
{
    return part > whole ? -((part - whole) / 2) : int(std::nearbyint((whole - part) / 2.0));
}

cv::Mat resized(const cv::Mat &image, const Preprocessing &preprocessing)
{
    const bool keepsAspect = preprocessing.shorterSide > 0;
    const ImageShape &shape = preprocessing.shape;
    const cv::Size open =
        keepsAspect ? withShorterSide(image.size(), preprocessing.shorterSide) : image.size();
    const cv::Size wanted(shape.width > 0 ? shape.width : open.width,
                          shape.height > 0 ? shape.height : open.height);
    const cv::Size scaled = keepsAspect ? open : wanted;
    if (scaled == image.size() && wanted == scaled)
        return image;
    const cv::Rect centre(
        {centredStart(scaled.width, wanted.width), centredStart(scaled.height, wanted.height)}, wanted);
    const cv::Rect inside = centre & cv::Rect({}, scaled);
    cv::Mat window = resizeWindow(image, scaled, inside, preprocessing.interpolation);
    if (inside == centre)
        return window;
    cv::Mat padded = cv::Mat::zeros(wanted, image.type());
    window.copyTo(padded(inside - centre.tl()));
    return padded;
}

float valueFor(const std::vector<double> &values, int channel, int channels, float fallback,
               std::string_view name)
{
    if (values.size() > 1 && std::ssize(values) != channels)
        throw Error(Error::Kind::Usage, {},
                    fmt::format("The {} has {} values, but the model's input has {}.", name, values.size(),
                                counted(channels, "channel")),
                    "Give one value, or one for each channel.");
    return values.empty() ? fallback : float(values[values.size() == 1 ? 0 : channel]);
}

template <typename T, typename Mapping>
void writePlane(const cv::Mat &image, int channel, float *plane, const Mapping &mapping)
{
    const int channels = image.channels();
    const int width = image.cols;
    for (int y = 0; y < image.rows; ++y) {
        const T *values = image.ptr<T>(y) + channel;
#pragma GCC unroll 4
        for (int x = 0; x < width; ++x)
            *plane++ = mapping(values[x * channels]);
    }
}

} // namespace

cv::Mat fitImage(const DecodedImage &image, const Preprocessing &preprocessing)
{
    const int channels = preprocessing.shape.channels;
    cv::Mat pixels = preprocessing.applyExif ? upright(image.pixels, image.orientation) : image.pixels;
    if (preprocessing.crop != Preprocessing::Margins())
        pixels = withoutMargins(pixels, preprocessing.crop);
    if (channels == 1 && pixels.channels() == 3)
        pixels = toGrey(pixels);
    pixels = resized(pixels, preprocessing);
    if (channels == 3 && pixels.channels() == 1)
        return convertColour(pixels, cv::COLOR_GRAY2RGB, 3);
    return pixels.isContinuous() ? pixels : pixels.clone();
}

void normaliseImage(const cv::Mat &fitted, const Preprocessing &preprocessing, std::span<float> input)
{
    const int channels = fitted.channels();
    if (input.size() != fitted.total() * channels)
        throw Error(Error::Kind::Input, {},
                    fmt::format("An image of {} x {} pixels with {} does not fit the model's input.",
                                fitted.cols, fitted.rows, counted(channels, "channel")),
                    "Give the size that the model takes with --size.");
    const bool yuv = channels == 3 && preprocessing.colour == Preprocessing::Colour::Yuv;
    const cv::Mat image = yuv ? convertColour(fitted, cv::COLOR_RGB2YUV, 3) : fitted;
    for (int channel = 0; channel < channels; ++channel) {
        const auto normalised =
            [scale = float(preprocessing.scale),
             mean = valueFor(preprocessing.mean, channel, channels, 0, "mean"),
             deviation = valueFor(preprocessing.deviation, channel, channels, 1, "deviation")](float unit) {
                return (unit * scale - mean) / deviation;
            };
        const int source =
            preprocessing.colour == Preprocessing::Colour::Bgr ? channels - 1 - channel : channel;
        float *plane = input.data() + channel * image.total();
        if (image.depth() == CV_32F) {
            writePlane<float>(image, source, plane, normalised);
            continue;
        }
        // In single precision and in torchvision's order, which gives its very bits.
        std::array<float, 256> table;
        for (int level = 0; level < 256; ++level)
            table[level] = normalised(float(level) / 255);
        writePlane<uchar>(image, source, plane, [&](uchar level) { return table[level]; });
    }
}

} // namespace latentlens
