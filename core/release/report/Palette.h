#pragma once

#include <opencv2/core/matx.hpp>

#include <string>

// The window's light colours, as "#rrggbb". They repeat once a list is used up.
namespace latentlens::palette {

std::string ofClass(int index);
std::string ofSet(int index);
/// From 0 to 1.
cv::Vec3b heat(double level);

cv::Vec3b rgbOf(const std::string &colour);

} // namespace latentlens::palette
