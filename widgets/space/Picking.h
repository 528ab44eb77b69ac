#pragma once

#include "widgets/space/Camera.h"
#include "widgets/space/Scene.h"

#include <QPolygonF>

namespace latentlens::space {

/// The visible point drawn on top at that pixel, else the nearest within reach, else -1.
int pickPoint(const Scene &scene, const Projector &projector, const QPointF &pixel, float reach);

/// The visible points on screen that the outline winds round, ascending.
std::vector<int> enclosedPoints(const Scene &scene, const Projector &projector, const QPolygonF &outline);

/// Evenly spaced selected points, at most about as many as the scene's sample.
std::vector<int> sampleOfSelection(const Scene &scene);

} // namespace latentlens::space
