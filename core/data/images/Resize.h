#pragma once

#include "core/model/Preprocessing.h"

#include <opencv2/core/mat.hpp>

namespace latentlens::data {

enum class ResizeKernels { Fastest, Portable };

/// The window of what Pillow's Image.resize(size) gives, to the last bit for CV_8U. Only the window is worked
/// out. The image has one or three channels of CV_8U or CV_32F; the result may share its pixels.
cv::Mat resizeWindow(const cv::Mat &image, cv::Size size, cv::Rect window,
                     Preprocessing::Interpolation interpolation,
                     ResizeKernels kernels = ResizeKernels::Fastest);

} // namespace latentlens::data
