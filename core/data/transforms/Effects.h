#pragma once

#include "core/base/Random.h"

#include <opencv2/core/mat.hpp>

#include <algorithm>

// The loops of this folder use no fused steps, so each processor's version gives the same bytes.
// The loader picks the version before the thread sanitizer has started, which crashes it.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define LATENTLENS_VECTORISED [[gnu::target_clones("avx2", "default")]]
#else
#define LATENTLENS_VECTORISED
#endif

// The corruptions by their own constants. Images are continuous and 8-bit; amounts are for pixels in 0..1.
namespace latentlens::data {

inline uchar toLevel(float value)
{
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative values become 0 anyway, and this vectorises.
    return uchar(std::clamp(int(value + 0.5F), 0, 255));
}

inline int valueCount(const cv::Mat &image)
{
    return int(image.total()) * image.channels();
}

cv::Mat gaussianBlur(const cv::Mat &image, double sigma);
cv::Mat defocus(const cv::Mat &image, double radius, double smoothing);
cv::Mat motionBlur(const cv::Mat &image, double length, double sigma, double degrees);

cv::Mat fog(const cv::Mat &image, double strength, double decay, RandomStream &random);
/// The density is in streaks or flakes for each 32 x 32 pixels.
cv::Mat rain(const cv::Mat &image, double density, double length, RandomStream &random);
cv::Mat snow(const cv::Mat &image, double density, double whitening, RandomStream &random);

cv::Mat saturate(const cv::Mat &image, double factor, double offset);
cv::Mat contrast(const cv::Mat &image, double factor);
cv::Mat brighten(const cv::Mat &image, double amount);

cv::Mat gaussianNoise(const cv::Mat &image, double sigma, RandomStream &random);
cv::Mat shotNoise(const cv::Mat &image, double photons, RandomStream &random);
cv::Mat impulseNoise(const cv::Mat &image, double share, RandomStream &random);
cv::Mat jpeg(const cv::Mat &image, int quality);
cv::Mat pixelate(const cv::Mat &image, double factor);

} // namespace latentlens::data
