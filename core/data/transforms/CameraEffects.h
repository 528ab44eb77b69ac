#pragma once

#include "core/base/Random.h"

#include <opencv2/core/mat.hpp>

// On 8-bit images of any size. Lengths are in percent of the shorter side.
namespace latentlens::data {

cv::Mat exposed(const cv::Mat &image, double factor, RandomStream &random);
/// Red gains what blue loses, so that their ratio changes by the factor.
cv::Mat whiteBalanced(const cv::Mat &image, double factor, RandomStream &random);
/// By three boxes each way, as Pillow's GaussianBlur is.
cv::Mat blurred(const cv::Mat &image, double sigma, RandomStream &random);
cv::Mat shaken(const cv::Mat &image, double length, RandomStream &random);
cv::Mat inLowResolution(const cv::Mat &image, double percent, RandomStream &random);
/// Over about half of the image, behind a soft straight edge.
cv::Mat shadowed(const cv::Mat &image, double percentDarker, RandomStream &random);
cv::Mat withGlare(const cv::Mat &image, double radius, RandomStream &random);
/// By a dark disc that is out of focus, like something near the lens.
cv::Mat occluded(const cv::Mat &image, double width, RandomStream &random);
/// Anticlockwise. Quarter turns move whole pixels, and any other angle leaves black corners.
cv::Mat turned(const cv::Mat &image, double degrees, RandomStream &random);
/// Anticlockwise, and enlarged so that no corner is left empty.
cv::Mat tilted(const cv::Mat &image, double degrees);
/// Takes that share off the width and the height, and enlarges the rest.
cv::Mat cropped(const cv::Mat &image, double percent, RandomStream &random);
/// One edge shows that much less of the scene, as from a camera that is tilted towards it.
cv::Mat inPerspective(const cv::Mat &image, double percent, RandomStream &random);

} // namespace latentlens::data
