#include "core/diagnosis/Alignment.h"

#include <Eigen/Cholesky>

#include <cmath>

namespace latentlens {
namespace {

/// Calls back with each inner pixel of the first image that the second covers, and the second's value there.
void forEachCovered(const cv::Mat &second, const cv::Vec4f &motion, const auto &visit)
{
    const int side = second.cols;
    const float centre = float(side - 1) / 2;
    const auto moved = [&](int place, int axis) {
        return centre + motion[2 * axis] * (float(place) - centre) + motion[2 * axis + 1] * float(side);
    };
    const auto isInside = [&](float place) { return place >= 0 && place < float(side - 1); };
    for (int y = 1; y + 1 < side; ++y) {
        const float v = moved(y, 1);
        if (!isInside(v))
            continue;
        const auto *upper = second.ptr<float>(int(v));
        const auto *lower = second.ptr<float>(int(v) + 1);
        const float down = v - float(int(v));
        for (int x = 1; x + 1 < side; ++x) {
            const float u = moved(x, 0);
            if (!isInside(u))
                continue;
            const int left = int(u);
            const float atLeft = upper[left] + down * (lower[left] - upper[left]);
            const float atRight = upper[left + 1] + down * (lower[left + 1] - upper[left + 1]);
            visit(x, y, atLeft + (u - float(left)) * (atRight - atLeft));
        }
    }
}

struct PixelMoments
{
    double count = 0;
    std::array<double, 2> sums{};
    std::array<double, 2> squares{};
    double products = 0;

    void add(double first, double second)
    {
        ++count;
        sums = {sums[0] + first, sums[1] + second};
        squares = {squares[0] + first * first, squares[1] + second * second};
        products += first * second;
    }
    double scatter(int image) const { return squares.at(image) - sums.at(image) * sums.at(image) / count; }
    double correlation(int side) const
    {
        if (2 * count < (side - 2) * (side - 2) || !(std::min(scatter(0), scatter(1)) > 0.01 * count))
            return 0;
        return (products - sums[0] * sums[1] / count) / std::sqrt(scatter(0) * scatter(1));
    }
};

} // namespace

double Alignment::correlation(const cv::Mat &first, const cv::Mat &second) const
{
    PixelMoments moments;
    forEachCovered(second, m_motion,
                   [&](int x, int y, float value) { moments.add(first.at<float>(y, x), value); });
    return moments.correlation(first.cols);
}

double Alignment::refine(const cv::Mat &first, const cv::Mat &second, int steps)
{
    const auto side = float(first.cols);
    const float centre = (side - 1) / 2;
    double found = 0;
    for (int step = 0; step < steps; ++step) {
        // The first image's gradient stands in for the second's, which it equals once the two lie alike.
        PixelMoments moments;
        Eigen::Matrix4f normal = Eigen::Matrix4f::Zero();
        Eigen::Matrix<float, 4, 3> along = Eigen::Matrix<float, 4, 3>::Zero();
        forEachCovered(second, m_motion, [&](int x, int y, float value) {
            const float *own = first.ptr<float>(y) + x;
            const float dx = (own[1] - own[-1]) / 2;
            const float dy = (own[first.cols] - own[-first.cols]) / 2;
            const Eigen::Vector4f slope(dx * (float(x) - centre), dx * side, dy * (float(y) - centre),
                                        dy * side);
            moments.add(*own, value);
            normal.noalias() += slope * slope.transpose();
            along.noalias() += slope * Eigen::RowVector3f(*own, value, 1);
        });
        found = moments.correlation(first.cols);
        if (!(found > 0))
            return 0;
        const double gain = std::sqrt(moments.scatter(0) / moments.scatter(1));
        const Eigen::Vector3f residual(1, float(-gain),
                                       float((gain * moments.sums[1] - moments.sums[0]) / moments.count));
        normal.diagonal().array() += 1e-3F * normal.trace();
        const Eigen::Vector4f change = normal.ldlt().solve(along * residual);
        for (int place = 0; place < 4; ++place)
            m_motion[place] += change[place];
    }
    return found;
}

} // namespace latentlens
