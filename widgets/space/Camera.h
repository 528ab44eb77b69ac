#pragma once

#include "widgets/space/Cloud.h"

#include <QPointF>
#include <QSize>

class vtkCamera; // NOLINT(readability-identifier-naming)

namespace latentlens::space {

struct ScreenPoint
{
    /// Anything nearer is behind the camera.
    static constexpr float nearest = 0.1F;

    float x = 0;
    float y = 0;
    float depth = 1; ///< 1 at the camera's target, and everywhere in 2D.

    bool isInFront() const { return depth >= nearest; }
    QPointF point() const { return {x, y}; }
};

/// A camera's matrix on the CPU: from the cloud to the widget's pixels.
struct Projector
{
    using Row = std::array<float, 4>;

    /// Relative to the target and in half heights of the view, so that data of any magnitude draws alike.
    Position toViewUnits(const Position &p) const
    {
        return {(p[0] - origin[0]) * scale, (p[1] - origin[1]) * scale,
                flat ? 0 : (p[2] - origin[2]) * scale};
    }

    ScreenPoint operator()(const Position &position) const
    {
        const Position p = toViewUnits(position);
        const auto dot = [&p](const Row &row) {
            return row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
        };
        const float depth = dot(depthRow);
        const float shrink = 1 / depth;
        return {dot(xRow) * shrink, dot(yRow) * shrink, depth};
    }

    bool isOnScreen(const ScreenPoint &p) const
    {
        return p.isInFront() && p.x >= 0 && p.y >= 0 && p.x <= float(size.width()) &&
               p.y <= float(size.height());
    }

    double pixelsPerUnit() const { return double(scale) * size.height() / 2; }

    Position origin{};
    float scale = 1;
    bool flat = false;
    QSize size;
    Row xRow{};
    Row yRow{};
    Row depthRow{};
};

/// A turntable: y stays up, and zooming scales the cloud about the target.
struct Camera
{
    using Vector = std::array<double, 3>;

    /// From the eye to the target, in half heights of the view.
    static constexpr double distance = 4.5;

    /// Right, up and towards the eye.
    std::array<Vector, 3> axes() const;
    void applyTo(vtkCamera &camera) const;
    Projector projector() const;

    void orbit(const QPointF &pixels);
    void pan(const QPointF &pixels);
    /// The anchor keeps its place on screen.
    void zoom(double factor, const Vector &anchor);
    /// What lies under that pixel, as deep as the target.
    Vector unproject(const QPointF &pixel) const;

    Vector target{};
    double halfHeight = 1; ///< In the cloud's units, at the target.
    double yaw = 18;       ///< Degrees.
    double pitch = 16;
    bool flat = false;
    QSize size{1, 1};
};

} // namespace latentlens::space
