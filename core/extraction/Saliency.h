#pragma once

#include "core/extraction/Pipeline.h"

namespace latentlens {

/// Occlusion saliency (Zeiler and Fergus, 2014). Covers one patch of a fitted image after another with the
/// image's mean colour, and gives for each pixel how far the class's lead over the best other falls on
/// average. The result is CV_32F, of the image's size.
cv::Mat occlusionSaliency(const Network &network, const cv::Mat &fitted, int classIndex, Progress &progress);

/// An RGB picture: orange where the image speaks for the class, and blue where against.
cv::Mat paintSaliency(const cv::Mat &fitted, const cv::Mat &saliency);

} // namespace latentlens
