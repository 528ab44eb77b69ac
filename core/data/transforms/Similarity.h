#pragma once

#include <opencv2/core/mat.hpp>

namespace latentlens {

/// SSIM of two 8-bit images of one size and type, as scikit-image has it by default: plain windows of 7 x 7,
/// and the mean over the channels. A smaller image gets a window that fits it.
double structuralSimilarity(const cv::Mat &first, const cv::Mat &second);

} // namespace latentlens
