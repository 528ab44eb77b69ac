#pragma once

#include "widgets/space/Framing.h"
#include "widgets/space/Scene.h"

#include <QList>
#include <QRectF>

class QPainter;

namespace latentlens::space {

/// A centroid on screen.
struct Landmark
{
    Centroid centroid;
    ScreenPoint screen;
    QString text;
    QRectF label; ///< Empty where there was no room for the name.
};

/// Labels overlap neither each other nor the places taken. Of many centroids, only the labelled are kept.
std::vector<Landmark> placeLandmarks(const Scene &scene, const Projector &projector, QList<QRectF> taken);

void paintLandmarks(QPainter &painter, const Scene &scene, const std::vector<Landmark> &landmarks);
void paintShells(QPainter &painter, const Scene &scene, const Projector &projector,
                 const std::vector<Landmark> &landmarks);

/// A grid under the cloud, which shows how it is turned.
void paintFloor(QPainter &painter, const Projector &projector, const Box &box);
void paintBoundary(QPainter &painter, const Projector &projector, const Box &box);

} // namespace latentlens::space
