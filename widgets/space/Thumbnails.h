#pragma once

#include "widgets/space/Camera.h"
#include "widgets/space/Scene.h"

#include <QImage>

#include <functional>

class QPainter;

namespace latentlens::space {

/// Fitted into the place: enlarged without smoothing, reduced with it.
void paintThumbnail(QPainter &painter, const QRectF &place, const QImage &image);

/// The images that stand in for points when the view is close.
class Thumbnails
{
public:
    /// Takes as many of the points as fit without overlapping: selected ones first, and of those the ones
    /// that it showed before. The rest are taken at random, so that the images are a fair sample.
    void choose(const std::vector<int> &points, const Scene &scene, const Projector &projector);
    /// Keeps the choice while the camera moves.
    void follow(const Scene &scene, const Projector &projector);
    /// Asks for the images that are still missing. Returns whether any came.
    bool fetch(const std::function<QImage(int)> &source);
    void clear() { m_tiles.clear(); }

    /// Only those whose image has come.
    QList<std::pair<int, QRectF>> places() const;
    int pointAt(const QPointF &position) const;
    void paint(QPainter &painter, const Scene &scene) const;

private:
    std::vector<int> byPreference(const std::vector<int> &points, const Scene &scene) const;

    struct Tile
    {
        int point = -1;
        QRectF place;
        QImage image;
    };

    std::vector<Tile> m_tiles;
};

} // namespace latentlens::space
