#pragma once

#include <opencv2/core/mat.hpp>

namespace latentlens {

/// Lays one square grey image of floats over another of the same size, by scaling and shifting each axis.
class Alignment
{
public:
    /// Takes steps of Lucas and Kanade's method, and returns the correlation before the last. It may go on
    /// with finer images. The result is 0 once less than half of the first image is covered.
    double refine(const cv::Mat &first, const cv::Mat &second, int steps);
    double correlation(const cv::Mat &first, const cv::Mat &second) const;

private:
    /// Scale and shift in x, and then in y, in widths of the image.
    cv::Vec4f m_motion{1, 0, 1, 0};
};

} // namespace latentlens
