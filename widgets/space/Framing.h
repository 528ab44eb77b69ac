#pragma once

#include "widgets/space/Camera.h"

#include <span>

namespace latentlens::space {

struct Box
{
    Camera::Vector low{-1, -1, -1};
    Camera::Vector high{1, 1, 1};
};

/// Moves the camera, without turning it, so that the bulk of the points fills the view; far outliers stay
/// outside. Points that all coincide get the half height `fallback`. Returns the box of that bulk.
Box frame(Camera &camera, const Cloud &cloud, std::span<const int> points, double fallback);

} // namespace latentlens::space
