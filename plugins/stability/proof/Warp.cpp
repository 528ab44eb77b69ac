#include "plugins/stability/proof/Warp.h"

#include <numbers>

namespace latentlens::stability {

Warp::Warp(const Canvas &canvas, Change change, const Pose &pose)
    : m_canvas(canvas)
    , m_change(change)
    , m_pose(pose)
{
    if (change == Change::Rotation) {
        m_cosine = std::cos(pose.amount * std::numbers::pi / 180);
        m_sine = std::sin(pose.amount * std::numbers::pi / 180);
    }
}

Point Warp::sourceOf(int x, int y) const
{
    const Point centre = centreOf(m_canvas);
    const Point from{x - centre.x, y - centre.y};
    if (m_change == Change::Rotation)
        return {centre.x + (from.x * m_cosine + from.y * m_sine),
                centre.y + (from.y * m_cosine - from.x * m_sine)};
    if (m_change == Change::Scaling)
        return {centre.x + from.x / (1 + m_pose.amount / 100), centre.y + from.y / (1 + m_pose.amount / 100)};
    return {x - m_pose.amount, y - m_pose.down};
}

double Warp::feature(std::span<const double> image, int index) const
{
    const auto [x, y, channel] = m_canvas.placeOf(index);
    return lit(m_canvas, Plane(m_canvas, image, channel).read(sourceOf(x, y)), m_pose.light);
}

std::vector<double> Warp::apply(std::span<const double> image) const
{
    std::vector<double> result(image.size());
    for (int index = 0; index < std::ssize(result); ++index)
        result[index] = feature(image, index);
    return result;
}

} // namespace latentlens::stability
