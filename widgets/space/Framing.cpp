#include "widgets/space/Framing.h"

#include <algorithm>
#include <cmath>

namespace latentlens::space {
namespace {

using Vector = Camera::Vector;
using Points = std::vector<Vector>;

/// The share of points that may fall outside each edge.
constexpr double tail = 0.001;

double quantile(const Points &points, double share, auto measure)
{
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), measure);
    const auto place = values.begin() + std::lround(share * double(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

double dot(const Vector &a, const Vector &b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Vector minus(const Vector &a, const Vector &b)
{
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

Vector quantiles(const Points &points, double share)
{
    Vector result;
    for (int axis = 0; axis < 3; ++axis)
        result[axis] = quantile(points, share, [axis](const Vector &p) { return p[axis]; });
    return result;
}

void dropOutliers(Points &points)
{
    constexpr double fence = 8;
    const Vector median = quantiles(points, 0.5);
    const auto distance = [&median](const Vector &p) {
        return std::sqrt(dot(minus(p, median), minus(p, median)));
    };
    const double usual = quantile(points, 0.9, distance);
    if (usual > 0)
        std::erase_if(points, [&](const Vector &p) { return distance(p) > fence * usual; });
}

} // namespace

Box frame(Camera &camera, const Cloud &cloud, std::span<const int> points, double fallback)
{
    if (points.empty())
        return {};
    Points bulk;
    for (const int point : points) {
        const Position &p = cloud.positions[point];
        bulk.push_back({p[0], p[1], camera.flat ? 0 : p[2]});
    }
    dropOutliers(bulk);

    const auto axes = camera.axes();
    camera.target = {};
    for (const Vector &axis : axes) {
        const auto along = [&axis](const Vector &p) { return dot(p, axis); };
        const double middle = (quantile(bulk, tail, along) + quantile(bulk, 1 - tail, along)) / 2;
        for (int i = 0; i < 3; ++i)
            camera.target[i] += middle * axis[i];
    }

    // The margins leave room for the caption and the legend.
    const double upright = std::max(0.6, 1 - 56.0 / camera.size.height());
    const double across = 0.9 * camera.size.width() / camera.size.height();
    const double needed = quantile(bulk, 1 - 2 * tail, [&](const Vector &p) {
        const Vector offset = minus(p, camera.target);
        const double reach =
            std::max(std::abs(dot(offset, axes[0])) / across, std::abs(dot(offset, axes[1])) / upright);
        return reach + dot(offset, axes[2]) / Camera::distance;
    });
    const double roundingError = 1e-6 * std::sqrt(dot(camera.target, camera.target)) + 1e-30;
    camera.halfHeight = needed > roundingError ? needed : std::max(fallback, 1000 * roundingError);
    return {quantiles(bulk, tail), quantiles(bulk, 1 - tail)};
}

} // namespace latentlens::space
