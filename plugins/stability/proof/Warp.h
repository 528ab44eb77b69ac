#pragma once

#include "plugins/stability/proof/Perturbation.h"

#include <algorithm>
#include <cmath>

namespace latentlens::stability {

struct Point
{
    double x = 0;
    double y = 0;
};

/// One channel of an image, which is black outside.
class Plane
{
public:
    Plane(const Canvas &canvas, std::span<const double> image, int channel)
        : m_pixels(&image[canvas.featureAt(0, 0, channel)])
        , m_stride(canvas.channelsFirst ? 1 : canvas.channels)
        , m_width(canvas.width)
        , m_height(canvas.height)
    {
    }

    double pixel(int x, int y) const
    {
        return x < 0 || y < 0 || x >= m_width || y >= m_height ? 0 : m_pixels[(y * m_width + x) * m_stride];
    }

    /// Reads the same as the point itself, since all beyond is black.
    Point nearCanvas(const Point &point) const
    {
        return {std::clamp<double>(point.x, -1, m_width), std::clamp<double>(point.y, -1, m_height)};
    }

    /// Bilinear, and never outside the values of the pixels that it mixes.
    double read(const Point &point) const
    {
        const auto [x, y] = nearCanvas(point);
        const int left = below(x);
        const int top = below(y);
        return std::lerp(std::lerp(pixel(left, top), pixel(left + 1, top), x - left),
                         std::lerp(pixel(left, top + 1), pixel(left + 1, top + 1), x - left), y - top);
    }

    static int below(double value) { return int(value) - int(int(value) > value); }
    static int above(double value) { return int(value) + int(int(value) < value); }

private:
    const double *m_pixels;
    int m_stride;
    int m_width;
    int m_height;
};

/// Adds grey levels, and clips.
inline double lit(const Canvas &canvas, double value, double light)
{
    return std::clamp(value + light / canvas.levels(), 0.0, canvas.white);
}

/// One real transformation, in double precision and about the image's centre. The regions enclose exactly
/// this.
class Warp
{
public:
    Warp(const Canvas &canvas, Change change, const Pose &pose);

    const Pose &pose() const { return m_pose; }
    /// Where a pixel of the result reads the original.
    Point sourceOf(int x, int y) const;
    double feature(std::span<const double> image, int index) const;
    std::vector<double> apply(std::span<const double> image) const;

private:
    Canvas m_canvas;
    Change m_change;
    Pose m_pose;
    double m_cosine = 1;
    double m_sine = 0;
};

inline Point centreOf(const Canvas &canvas)
{
    return {(canvas.width - 1) / 2.0, (canvas.height - 1) / 2.0};
}

} // namespace latentlens::stability
