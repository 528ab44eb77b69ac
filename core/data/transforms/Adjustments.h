#pragma once

#include <opencv2/core/mat.hpp>

// Changes by an exact amount. Each returns a new image of the same size and type.
namespace latentlens {

/// What shows where the picture has moved away.
enum class Fill { Black, Edge };

/// To the right and down.
cv::Mat shifted(const cv::Mat &image, double x, double y, Fill fill = Fill::Black);
/// These three keep the centre in place, and interpolate bilinearly.
cv::Mat zoomed(const cv::Mat &image, double factor, Fill fill = Fill::Black);
/// Anticlockwise.
cv::Mat rotated(const cv::Mat &image, double degrees, Fill fill = Fill::Black);
/// Each row moves right by the slope times its distance below the centre.
cv::Mat sheared(const cv::Mat &image, double slope, Fill fill = Fill::Black);

/// Left to right.
cv::Mat mirrored(const cv::Mat &image);
/// gain * value + offset, which an 8-bit image rounds and holds within 0..255.
cv::Mat withLevels(const cv::Mat &image, double gain, double offset);

} // namespace latentlens
