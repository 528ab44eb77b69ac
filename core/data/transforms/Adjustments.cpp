#include "core/data/transforms/Adjustments.h"

#include <opencv2/imgproc.hpp>

#include <cmath>
#include <numbers>

namespace latentlens {
namespace {

/// Our workers already fill the thread budget, so OpenCV must not start threads of its own inside them.
[[maybe_unused]] const bool isOpenCvSerial = (cv::setNumThreads(0), true);

/// Maps each place about the centre, and then shifts it.
cv::Mat warped(const cv::Mat &image, const cv::Matx22d &map, const cv::Vec2d &shift, Fill fill)
{
    const cv::Vec2d centre((image.cols - 1) / 2.0, (image.rows - 1) / 2.0);
    const cv::Vec2d offset = centre - map * centre + shift;
    cv::Mat result;
    cv::warpAffine(
        image, result, cv::Matx23d(map(0, 0), map(0, 1), offset[0], map(1, 0), map(1, 1), offset[1]),
        image.size(), cv::INTER_LINEAR, fill == Fill::Black ? cv::BORDER_CONSTANT : cv::BORDER_REPLICATE);
    return result;
}

} // namespace

cv::Mat shifted(const cv::Mat &image, double x, double y, Fill fill)
{
    const bool isPlainCopy = fill == Fill::Black && x == std::round(x) && y == std::round(y) &&
                             std::abs(x) < image.cols && std::abs(y) < image.rows;
    if (!isPlainCopy)
        return warped(image, cv::Matx22d::eye(), {x, y}, fill);
    const cv::Rect whole(0, 0, image.cols, image.rows);
    const cv::Point shift{int(x), int(y)};
    cv::Mat result = cv::Mat::zeros(image.size(), image.type());
    image(whole & (whole - shift)).copyTo(result(whole & (whole + shift)));
    return result;
}

cv::Mat zoomed(const cv::Mat &image, double factor, Fill fill)
{
    return warped(image, cv::Matx22d(factor, 0, 0, factor), {}, fill);
}

cv::Mat rotated(const cv::Mat &image, double degrees, Fill fill)
{
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    return warped(image, cv::Matx22d(cosine, sine, -sine, cosine), {}, fill);
}

cv::Mat sheared(const cv::Mat &image, double slope, Fill fill)
{
    return warped(image, cv::Matx22d(1, slope, 0, 1), {}, fill);
}

cv::Mat mirrored(const cv::Mat &image)
{
    cv::Mat result;
    cv::flip(image, result, 1);
    return result;
}

cv::Mat withLevels(const cv::Mat &image, double gain, double offset)
{
    cv::Mat result;
    image.convertTo(result, -1, gain, offset);
    return result;
}

} // namespace latentlens
