#include "widgets/space/Thumbnails.h"

#include "core/base/Random.h"
#include "widgets/common/Theme.h"

#include <QPainter>

#include <algorithm>
#include <cstring>

namespace latentlens::space {
namespace {

QColor borderOf(const Scene &scene, int point)
{
    const int level = scene.looks.scores.levelOf(point);
    switch (scene.looks.colourBy) {
    case ColourBy::Class:
        return scene.looks.classColours.colour(scene.cloud().classOf(point));
    case ColourBy::Set:
        return dataSetColour(scene.cloud().setOf(point));
    case ColourBy::Group:
        return scene.looks.groups.palette[scene.looks.groups.placeOf(point)];
    case ColourBy::Score:
        break;
    }
    return scoreColour(level == ScoreScale::none ? qQNaN() : double(level) / ScoreScale::highestLevel);
}

void paintErrorBadge(QPainter &painter, const QPointF &centre)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(Theme::colour(Theme::Role::Raised));
    painter.drawEllipse(centre, 5.5, 5.5);
    painter.setPen(QPen(Theme::colour(Theme::Role::Text), 1.5));
    painter.drawLine(centre - QPointF(2, 2), centre + QPointF(2, 2));
    painter.drawLine(centre - QPointF(2, -2), centre + QPointF(2, -2));
}

QRectF squareAt(const QPointF &centre, double side)
{
    return {(centre - QPointF(side, side) / 2).toPoint(), QSizeF(side, side)};
}

} // namespace

void paintThumbnail(QPainter &painter, const QRectF &place, const QImage &image)
{
    QRectF target({}, QSizeF(image.size()).scaled(place.size(), Qt::KeepAspectRatio));
    target.moveCenter(place.center());
    const bool reduced = image.width() > target.width() * painter.device()->devicePixelRatio();
    painter.setRenderHint(QPainter::SmoothPixmapTransform, reduced);
    painter.drawImage(target, image);
    painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
}

std::vector<int> Thumbnails::byPreference(const std::vector<int> &points, const Scene &scene) const
{
    std::vector<int> order;
    for (const Tile &tile : m_tiles)
        if (!points.empty() && scene.isVisible(tile.point))
            order.push_back(tile.point);
    const std::size_t known = order.size();
    order.append_range(points);
    RandomStream(0).shuffle(std::span(order).subspan(known));
    std::ranges::stable_partition(order, [&scene](int point) { return !scene.isDimmed(point); });
    return order;
}

void Thumbnails::choose(const std::vector<int> &points, const Scene &scene, const Projector &projector)
{
    constexpr std::size_t mostTiles = 400;
    const int side = points.size() <= 40 ? 60 : 36;
    // In a crowd they stand apart, so that the density of the points between them can still be seen.
    const int gap = points.size() <= 1000 ? 4 : 20;
    const std::vector<int> order = byPreference(points, scene);
    const std::vector<Tile> before = std::exchange(m_tiles, {});
    QImage taken(projector.size + QSize(1, 1), QImage::Format_Grayscale8);
    taken.fill(0);
    const QRect view = taken.rect();
    for (const int point : order) {
        const ScreenPoint screen = projector(scene.cloud().positions[point]);
        if (!projector.isOnScreen(screen))
            continue;
        const QPoint centre = screen.point().toPoint();
        if (taken.constScanLine(centre.y())[centre.x()])
            continue;
        const QRect kept = squareAt(centre, 2 * (side + gap)).toRect() & view;
        for (int y = kept.top(); y <= kept.bottom(); ++y)
            std::memset(taken.scanLine(y) + kept.left(), 1, kept.width());
        const QRectF place = squareAt(centre, side);
        const auto known = std::ranges::find(before, point, &Tile::point);
        m_tiles.push_back({point, place, known == before.end() ? QImage() : known->image});
        if (m_tiles.size() == mostTiles)
            break;
    }
}

void Thumbnails::follow(const Scene &scene, const Projector &projector)
{
    const auto screenOf = [&](const Tile &tile) { return projector(scene.cloud().positions[tile.point]); };
    std::erase_if(m_tiles, [&](const Tile &tile) {
        return !scene.isVisible(tile.point) || !projector.isOnScreen(screenOf(tile));
    });
    for (Tile &tile : m_tiles)
        tile.place = squareAt(screenOf(tile).point(), tile.place.width());
}

bool Thumbnails::fetch(const std::function<QImage(int)> &source)
{
    bool came = false;
    for (Tile &tile : m_tiles) {
        if (tile.image.isNull()) {
            tile.image = source(tile.point);
            came |= !tile.image.isNull();
        }
    }
    return came;
}

QList<std::pair<int, QRectF>> Thumbnails::places() const
{
    QList<std::pair<int, QRectF>> result;
    for (const Tile &tile : m_tiles)
        if (!tile.image.isNull())
            result.emplace_back(tile.point, tile.place);
    return result;
}

int Thumbnails::pointAt(const QPointF &position) const
{
    for (const auto &[point, place] : places())
        if (place.contains(position))
            return point;
    return -1;
}

void Thumbnails::paint(QPainter &painter, const Scene &scene) const
{
    for (const Tile &tile : m_tiles) {
        if (tile.image.isNull() || !scene.isVisible(tile.point))
            continue;
        painter.setPen(Qt::NoPen);
        painter.setBrush(borderOf(scene, tile.point));
        painter.drawRoundedRect(tile.place, 3, 3);
        paintThumbnail(painter, tile.place.adjusted(2, 2, -2, -2), tile.image);
        if (scene.looks.errorsMarked && scene.cloud().isError(tile.point))
            paintErrorBadge(painter, tile.place.topRight() + QPointF(-3, 3));
        if (scene.isDimmed(tile.point))
            painter.fillRect(tile.place, Theme::colour(Theme::Role::Surface, 0.65));
    }
}

} // namespace latentlens::space
