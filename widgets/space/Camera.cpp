#include "widgets/space/Camera.h"

#include <QtMath>

#include <vtkCamera.h>
#include <vtkMatrix4x4.h>
#include <vtkNew.h>

#include <algorithm>

namespace latentlens::space {

std::array<Camera::Vector, 3> Camera::axes() const
{
    const double turn = flat ? 0 : qDegreesToRadians(yaw);
    const double tilt = flat ? 0 : qDegreesToRadians(pitch);
    return {{{std::cos(turn), 0, -std::sin(turn)},
             {-std::sin(turn) * std::sin(tilt), std::cos(tilt), -std::cos(turn) * std::sin(tilt)},
             {std::sin(turn) * std::cos(tilt), std::sin(tilt), std::cos(turn) * std::cos(tilt)}}};
}

void Camera::applyTo(vtkCamera &camera) const
{
    const auto [right, up, back] = axes();
    camera.SetFocalPoint(0, 0, 0);
    camera.SetPosition(back[0] * distance, back[1] * distance, back[2] * distance);
    camera.SetViewUp(up.data());
    camera.SetParallelProjection(flat);
    camera.SetParallelScale(1);
    camera.SetViewAngle(2 * qRadiansToDegrees(std::atan(1 / distance)));
    camera.UseExplicitAspectRatioOn();
    camera.SetExplicitAspectRatio(double(size.width()) / size.height());
}

Projector Camera::projector() const
{
    const vtkNew<vtkCamera> camera;
    applyTo(*camera);
    const vtkMatrix4x4 *matrix =
        camera->GetCompositeProjectionTransformMatrix(camera->GetExplicitAspectRatio(), -1, 1);

    Projector result{.origin = {float(target[0]), float(target[1]), float(target[2])},
                     .scale = float(1 / halfHeight),
                     .flat = flat,
                     .size = size};
    const double depthOfTarget = matrix->GetElement(3, 3);
    for (int column = 0; column < 4; ++column) {
        const auto entry = [&](int row) { return matrix->GetElement(row, column) / depthOfTarget; };
        result.xRow[column] = float((entry(3) + entry(0)) * size.width() / 2);
        result.yRow[column] = float((entry(3) - entry(1)) * size.height() / 2);
        result.depthRow[column] = float(entry(3));
    }
    return result;
}

void Camera::orbit(const QPointF &pixels)
{
    constexpr double degreesPerPixel = 0.4;
    yaw -= pixels.x() * degreesPerPixel;
    pitch = std::clamp(pitch + pixels.y() * degreesPerPixel, -90.0, 90.0);
}

void Camera::pan(const QPointF &pixels)
{
    target = unproject(QPointF(size.width(), size.height()) / 2 - pixels);
}

void Camera::zoom(double factor, const Vector &anchor)
{
    for (int axis = 0; axis < 3; ++axis)
        target[axis] = anchor[axis] + (target[axis] - anchor[axis]) / factor;
    halfHeight /= factor;
}

Camera::Vector Camera::unproject(const QPointF &pixel) const
{
    const auto [right, up, back] = axes();
    const QPointF offset =
        (pixel - QPointF(size.width(), size.height()) / 2) * (2 * halfHeight / size.height());
    Vector result = target;
    for (int axis = 0; axis < 3; ++axis)
        result[axis] += right[axis] * offset.x() - up[axis] * offset.y();
    return result;
}

} // namespace latentlens::space
