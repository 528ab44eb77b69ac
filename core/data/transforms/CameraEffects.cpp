#include "core/data/transforms/CameraEffects.h"

#include "core/data/transforms/Adjustments.h"

#include <opencv2/imgproc.hpp>

#include <numbers>

namespace latentlens::data {
namespace {

double pixelsOfPercent(const cv::Mat &image, double percent)
{
    return percent / 100 * std::min(image.rows, image.cols);
}

cv::Mat resizedTo(const cv::Mat &image, cv::Size size)
{
    cv::Mat result;
    cv::resize(image, result, {std::max(size.width, 1), std::max(size.height, 1)}, 0, 0,
               size.width < image.cols ? cv::INTER_AREA : cv::INTER_LINEAR);
    return result;
}

/// A wide filter loses nothing on a smaller copy, where a large photograph takes a hundredth of the time.
cv::Mat filteredAtWidth(const cv::Mat &image, double width, double mostWidth, const auto &filter)
{
    if (width <= mostWidth)
        return filter(image, width);
    const double scale = mostWidth / width;
    const cv::Mat small = resizedTo(image, {int(image.cols * scale), int(image.rows * scale)});
    return resizedTo(filter(small, mostWidth), image.size());
}

/// Moves each pixel towards the level, by its place's share of the way.
cv::Mat blendedTowards(const cv::Mat &image, float level, const auto &shareAt)
{
    cv::Mat result = image.clone();
    const int channels = image.channels();
    for (int y = 0; y < result.rows; ++y) {
        uchar *value = result.ptr(y);
        for (int x = 0; x < result.cols; ++x) {
            const float share = shareAt(cv::Point2d(x, y));
            for (int channel = 0; channel < channels; ++channel, ++value)
                *value = cv::saturate_cast<uchar>(float(*value) + share * (level - float(*value)));
        }
    }
    return result;
}

cv::Point2d randomDirection(RandomStream &random)
{
    const double angle = 2 * std::numbers::pi * random.uniform();
    return {std::cos(angle), std::sin(angle)};
}

cv::Point2d placeNearMiddle(const cv::Mat &image, RandomStream &random)
{
    const double x = image.cols * (0.25 + random.uniform() / 2);
    return {x, image.rows * (0.25 + random.uniform() / 2)};
}

/// Its corners have hard edges and its levels are rounded down, and a model notices both.
cv::Mat rotatedAsPillow(const cv::Mat &image, double degrees)
{
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    const cv::Point2d centre(image.cols / 2.0, image.rows / 2.0);
    const int channels = image.channels();
    cv::Mat result = cv::Mat::zeros(image.size(), image.type());
    for (int y = 0; y < result.rows; ++y) {
        for (int x = 0; x < result.cols; ++x) {
            const cv::Point2d offset = cv::Point2d(x + 0.5, y + 0.5) - centre;
            const cv::Point2d from = centre + cv::Point2d(cosine * offset.x - sine * offset.y,
                                                          sine * offset.x + cosine * offset.y);
            if (from.x < 0 || from.y < 0 || from.x >= image.cols || from.y >= image.rows)
                continue;
            const int left = cvFloor(from.x - 0.5);
            const int top = cvFloor(from.y - 0.5);
            const auto along = [&](int row, int channel) {
                const uchar *line = image.ptr(std::clamp(row, 0, image.rows - 1)) + channel;
                const double first = line[std::max(left, 0) * channels];
                return first +
                       (line[std::min(left + 1, image.cols - 1) * channels] - first) * (from.x - 0.5 - left);
            };
            for (int channel = 0; channel < channels; ++channel) {
                const double above = along(top, channel);
                result.ptr(y, x)[channel] =
                    uchar(above + (along(top + 1, channel) - above) * (from.y - 0.5 - top));
            }
        }
    }
    return result;
}

cv::Rect randomWindow(const cv::Mat &image, cv::Size size, RandomStream &random)
{
    const int left = int(random.uniform() * (image.cols - size.width + 1));
    return {{left, int(random.uniform() * (image.rows - size.height + 1))}, size};
}

} // namespace

cv::Mat exposed(const cv::Mat &image, double factor, RandomStream &)
{
    return withLevels(image, factor, 0);
}

cv::Mat whiteBalanced(const cv::Mat &image, double factor, RandomStream &)
{
    if (image.channels() == 1)
        return image;
    cv::Mat result;
    cv::multiply(image, cv::Scalar(std::sqrt(factor), 1, 1 / std::sqrt(factor)), result);
    return result;
}

cv::Mat blurred(const cv::Mat &image, double sigma, RandomStream &)
{
    return filteredAtWidth(image, pixelsOfPercent(image, sigma), 16,
                           [](const cv::Mat &source, double pixels) {
                               // A box whose end cells count in part has any variance (Gwosdek et al., 2011).
                               constexpr int passes = 3;
                               const double variance = pixels * pixels / passes;
                               const int half = int((std::sqrt(12 * variance + 1) - 1) / 2);
                               cv::Mat box = cv::Mat::ones(1, 2 * half + 3, CV_32F);
                               box.at<float>(0) = box.at<float>(box.cols - 1) =
                                   float((2 * half + 1) * (half * (half + 1) - 3 * variance) /
                                         (6 * (variance - (half + 1) * (half + 1))));
                               box /= cv::sum(box)[0];
                               cv::Mat result = source.clone();
                               for (int pass = 0; pass < 2 * passes; ++pass)
                                   cv::filter2D(result, result, -1, pass < passes ? box : cv::Mat(box.t()),
                                                {-1, -1}, 0, cv::BORDER_REPLICATE);
                               return result;
                           });
}

cv::Mat shaken(const cv::Mat &image, double length, RandomStream &random)
{
    const cv::Point2d direction = randomDirection(random);
    return filteredAtWidth(
        image, pixelsOfPercent(image, length), 24, [&](const cv::Mat &source, double pixels) {
            constexpr int steps = 100;
            const int middle = int(std::lround(pixels / 2));
            cv::Mat kernel = cv::Mat::zeros(2 * middle + 1, 2 * middle + 1, CV_32F);
            for (int step = 0; step < steps; ++step) {
                const cv::Point2d offset = direction * (pixels * ((step + 0.5) / steps - 0.5));
                kernel.at<float>(middle + int(std::lround(offset.y)), middle + int(std::lround(offset.x))) +=
                    1.0F / steps;
            }
            cv::Mat result;
            cv::filter2D(source, result, -1, kernel, {-1, -1}, 0, cv::BORDER_REPLICATE);
            return result;
        });
}

cv::Mat inLowResolution(const cv::Mat &image, double percent, RandomStream &)
{
    return resizedTo(resizedTo(image, {int(image.cols * percent / 100), int(image.rows * percent / 100)}),
                     image.size());
}

cv::Mat shadowed(const cv::Mat &image, double percentDarker, RandomStream &random)
{
    const cv::Point2d edge = placeNearMiddle(image, random);
    const cv::Point2d across = randomDirection(random) / pixelsOfPercent(image, 6);
    return blendedTowards(image, 0, [&](cv::Point2d place) {
        return float(percentDarker / 100 * std::clamp(0.5 + across.dot(place - edge), 0.0, 1.0));
    });
}

cv::Mat withGlare(const cv::Mat &image, double radius, RandomStream &random)
{
    const cv::Point2d centre = placeNearMiddle(image, random);
    const double pixels = pixelsOfPercent(image, radius);
    return blendedTowards(image, 255, [&](cv::Point2d place) {
        return float(pixels > 0 ? std::exp(-(place - centre).dot(place - centre) / (pixels * pixels)) : 0);
    });
}

cv::Mat occluded(const cv::Mat &image, double width, RandomStream &random)
{
    const double radius = pixelsOfPercent(image, width) / 2;
    const double x = radius + random.uniform() * (image.cols - 2 * radius);
    const cv::Point2d centre(x, radius + random.uniform() * (image.rows - 2 * radius));
    return blendedTowards(image, 48, [&](cv::Point2d place) {
        return float(radius > 0 ? std::clamp(2.5 - 2 * cv::norm(place - centre) / radius, 0.0, 1.0) : 0);
    });
}

cv::Mat turned(const cv::Mat &image, double degrees, RandomStream &)
{
    if (std::fmod(degrees, 90) != 0)
        return rotatedAsPillow(image, degrees);
    const int quarters = (int(degrees / 90) % 4 + 4) % 4;
    if (quarters == 0)
        return image;
    cv::Mat result;
    cv::rotate(
        image, result,
        std::array{cv::ROTATE_90_COUNTERCLOCKWISE, cv::ROTATE_180, cv::ROTATE_90_CLOCKWISE}.at(quarters - 1));
    return result;
}

cv::Mat tilted(const cv::Mat &image, double degrees)
{
    const double angle = std::abs(degrees) * std::numbers::pi / 180;
    const double elongation = double(std::max(image.rows, image.cols)) / std::min(image.rows, image.cols);
    const cv::Point2f centre(float(image.cols - 1) / 2, float(image.rows - 1) / 2);
    cv::Mat result;
    cv::warpAffine(image, result,
                   cv::getRotationMatrix2D(centre, degrees, std::cos(angle) + elongation * std::sin(angle)),
                   image.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    return result;
}

cv::Mat cropped(const cv::Mat &image, double percent, RandomStream &random)
{
    const auto kept = [&](int side) { return std::max(1, int(std::lround(side * (1 - percent / 100)))); };
    return resizedTo(image(randomWindow(image, {kept(image.cols), kept(image.rows)}, random)), image.size());
}

cv::Mat inPerspective(const cv::Mat &image, double percent, RandomStream &random)
{
    const auto right = float(image.cols);
    const auto bottom = float(image.rows);
    const std::array<cv::Point2f, 4> corners{{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}};
    std::array shown = corners;
    const std::uint32_t edge = random.below(4);
    const cv::Point2f inwards = (corners.at((edge + 1) % 4) - corners.at(edge)) * (percent / 200);
    shown.at(edge) += inwards;
    shown.at((edge + 1) % 4) -= inwards;
    cv::Mat result;
    cv::warpPerspective(image, result, cv::getPerspectiveTransform(shown.data(), corners.data()),
                        image.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    return result;
}

} // namespace latentlens::data
