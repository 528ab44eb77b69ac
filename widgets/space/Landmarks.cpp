#include "widgets/space/Landmarks.h"

#include "widgets/common/Theme.h"

#include <QPainter>

#include <algorithm>
#include <numbers>

namespace latentlens::space {
namespace {

using enum Theme::Role;

constexpr double pinRadius = 4.5;
constexpr double labelPadding = 6;
constexpr int longestLabel = 150;

QFont labelFont()
{
    return Theme::smallFont(QFont::DemiBold);
}

QRectF pinRect(const QPointF &centre)
{
    return QRectF(centre, centre).adjusted(-pinRadius, -pinRadius, pinRadius, pinRadius);
}

std::vector<Landmark> candidates(const Scene &scene, const Projector &projector)
{
    std::vector<Landmark> landmarks;
    for (const Centroid &centroid : scene.looks.centroids) {
        const ScreenPoint screen = projector(centroid.position);
        if (projector.isOnScreen(screen) && !scene.isClassHidden(centroid.classIndex))
            landmarks.push_back({.centroid = centroid, .screen = screen});
    }
    const auto rest = std::ranges::stable_partition(landmarks, [&scene](const Landmark &landmark) {
        return !scene.isClassDimmed(landmark.centroid.classIndex);
    });
    const auto coloured = [&scene](const Landmark &landmark) {
        return scene.looks.classColours.hasColour(landmark.centroid.classIndex);
    };
    std::stable_partition(landmarks.begin(), rest.begin(), coloured);
    std::ranges::stable_partition(rest, coloured);
    return landmarks;
}

QRectF freePlace(const QPointF &pin, const QSizeF &size, const QRectF &view, const QList<QRectF> &taken)
{
    const double across = size.width() / 2 + pinRadius + 3;
    const double upright = size.height() / 2 + pinRadius + 3;
    for (const QPointF &offset :
         {QPointF(0, -upright), QPointF(0, upright), QPointF(across, 0), QPointF(-across, 0),
          QPointF(across - 6, -upright), QPointF(6 - across, -upright), QPointF(across - 6, upright),
          QPointF(6 - across, upright)}) {
        const QPointF corner = pin + offset - QPointF(size.width(), size.height()) / 2;
        const QRectF place(corner.toPoint(), size);
        const QRectF padded = place.adjusted(-1, -1, 1, 1);
        if (view.contains(padded) &&
            std::ranges::none_of(taken, [&](const QRectF &r) { return r.intersects(padded); }))
            return place;
    }
    return {};
}

/// Where the colours mean something else, a class's own would mislead.
QColor inkOf(const Scene &scene, const Landmark &landmark)
{
    const bool byClass = scene.looks.colourBy == ColourBy::Class;
    return byClass ? scene.looks.classColours.colour(landmark.centroid.classIndex) : Theme::colour(Muted);
}

void paintLabel(QPainter &painter, const Landmark &landmark, const QColor &ink, bool dimmed)
{
    const double rounding = landmark.label.height() / 2;
    painter.setOpacity(1);
    painter.setFont(dimmed ? Theme::smallFont() : labelFont());
    painter.setPen(QPen(dimmed ? Theme::colour(Border) : ink, 1));
    painter.setBrush(Theme::colour(Raised, dimmed ? 0.85 : 0.94));
    painter.drawRoundedRect(landmark.label.adjusted(0.5, 0.5, -0.5, -0.5), rounding, rounding);
    painter.setPen(Theme::colour(dimmed ? Muted : Text));
    painter.drawText(landmark.label, Qt::AlignCenter | Qt::TextSingleLine, landmark.text);
}

/// The part of a polygon, or of a line, that is in front of the camera.
QPolygonF project(const Projector &projector, const std::vector<Camera::Vector> &corners)
{
    const auto at = [&](const Camera::Vector &a, const Camera::Vector &b, double t) {
        return projector({float(std::lerp(a[0], b[0], t)), float(std::lerp(a[1], b[1], t)),
                          float(std::lerp(a[2], b[2], t))});
    };
    QPolygonF polygon;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Camera::Vector &next = corners[(i + 1) % corners.size()];
        const ScreenPoint from = at(corners[i], next, 0);
        const ScreenPoint to = at(corners[i], next, 1);
        if (from.isInFront())
            polygon << from.point();
        if (from.isInFront() != to.isInFront())
            polygon << at(corners[i], next, (ScreenPoint::nearest - from.depth) / (to.depth - from.depth))
                           .point();
    }
    return polygon;
}

QPolygonF equatorOf(const Centroid &centroid, const Projector &projector)
{
    constexpr int steps = 40;
    std::vector<Camera::Vector> corners;
    for (int step = 0; step < steps; ++step) {
        const double angle = 2 * std::numbers::pi * step / steps;
        corners.push_back({centroid.position[0] + centroid.radius * std::cos(angle), centroid.position[1],
                           centroid.position[2] + centroid.radius * std::sin(angle)});
    }
    return project(projector, corners);
}

} // namespace

std::vector<Landmark> placeLandmarks(const Scene &scene, const Projector &projector, QList<QRectF> taken)
{
    constexpr int areaPerLabel = 14'000;
    std::vector<Landmark> landmarks = candidates(scene, projector);
    const bool many = landmarks.size() > std::size_t(ClassColours::paletteSize);
    int room =
        many ? 4 + projector.size.width() * projector.size.height() / areaPerLabel : int(landmarks.size());
    if (!many)
        for (const Landmark &landmark : landmarks)
            taken << pinRect(landmark.screen.point());

    const QFontMetrics metrics(labelFont());
    for (Landmark &landmark : landmarks) {
        const QRectF pin = pinRect(landmark.screen.point());
        // Among many, a label keeps its distance, so that they spread over the cloud and do not bury its
        // middle.
        const QRectF surroundings = pin.adjusted(-16, -16, 16, 16);
        if (room == 0 ||
            (many && std::ranges::any_of(taken, [&](const QRectF &r) { return r.intersects(surroundings); })))
            continue;
        landmark.text =
            metrics.elidedText(landmark.centroid.name.simplified(), Qt::ElideMiddle, longestLabel);
        const QSizeF size(metrics.horizontalAdvance(landmark.text) + 2 * labelPadding, metrics.height() + 4);
        landmark.label = freePlace(landmark.screen.point(), size, QRectF({}, projector.size), taken);
        if (!landmark.label.isEmpty()) {
            taken << landmark.label << pin;
            --room;
        }
    }
    if (many)
        std::erase_if(landmarks, [](const Landmark &landmark) { return landmark.label.isEmpty(); });
    return landmarks;
}

void paintLandmarks(QPainter &painter, const Scene &scene, const std::vector<Landmark> &landmarks)
{
    for (const Landmark &landmark : landmarks) {
        const QColor ink = inkOf(scene, landmark);
        const bool dimmed = scene.isClassDimmed(landmark.centroid.classIndex);
        painter.setOpacity(dimmed ? 0.5 : 1);
        painter.setPen(QPen(Theme::colour(Text), 1));
        painter.setBrush(Theme::colour(Surface));
        painter.drawEllipse(pinRect(landmark.screen.point()));
        painter.setPen(Qt::NoPen);
        painter.setBrush(ink);
        painter.drawEllipse(landmark.screen.point(), pinRadius - 2, pinRadius - 2);
        if (!landmark.label.isEmpty())
            paintLabel(painter, landmark, ink, dimmed);
    }
    painter.setOpacity(1);
}

void paintShells(QPainter &painter, const Scene &scene, const Projector &projector,
                 const std::vector<Landmark> &landmarks)
{
    const double largest = 2.0 * (projector.size.width() + projector.size.height());
    for (const Landmark &landmark : landmarks) {
        const double radius = landmark.centroid.radius * projector.pixelsPerUnit() / landmark.screen.depth;
        if (!(radius > 0 && radius < largest))
            continue;
        const double strength = scene.isClassDimmed(landmark.centroid.classIndex) ? 0.25 : 1;
        const QColor ink = inkOf(scene, landmark);
        const QColor line = Theme::mode() == Theme::Mode::Dark ? ink.lighter(135) : ink.darker(135);
        QColor wash = ink;
        wash.setAlphaF(0.07F);
        painter.setOpacity(strength);
        painter.setPen(QPen(line, 1));
        painter.setBrush(wash);
        painter.drawEllipse(landmark.screen.point(), radius, radius);
        if (!projector.flat) {
            painter.setOpacity(strength / 2);
            painter.setBrush(Qt::NoBrush);
            painter.drawPolygon(equatorOf(landmark.centroid, projector));
        }
    }
    painter.setOpacity(1);
}

void paintFloor(QPainter &painter, const Projector &projector, const Box &box)
{
    constexpr int half = 6;
    const double radius = 0.7 * std::max(box.high[0] - box.low[0], box.high[2] - box.low[2]);
    const double x = (box.low[0] + box.high[0]) / 2;
    const double y = box.low[1];
    const double z = (box.low[2] + box.high[2]) / 2;
    if (radius <= 0)
        return;
    painter.setPen(QPen(Theme::colour(Grid), 1));
    for (int line = 1 - half; line < half; ++line) {
        const double offset = radius * line / half;
        const double reach = std::sqrt(radius * radius - offset * offset);
        for (const QPolygonF &ends :
             {project(projector, {{x + offset, y, z - reach}, {x + offset, y, z + reach}}),
              project(projector, {{x - reach, y, z + offset}, {x + reach, y, z + offset}})})
            painter.drawPolyline(ends.first(std::min<qsizetype>(2, ends.size())));
    }
    painter.setBrush(Qt::NoBrush);
    painter.drawPolygon(
        equatorOf({.position = {float(x), float(y), float(z)}, .radius = float(radius)}, projector));
}

void paintBoundary(QPainter &painter, const Projector &projector, const Box &box)
{
    if (projector.flat) {
        const double x = projector({0, projector.origin[1], 0}).x;
        painter.setPen(QPen(Theme::colour(Text, 0.7), 1.25, Qt::DashLine));
        painter.drawLine(QPointF(x, 0), QPointF(x, projector.size.height()));
        return;
    }
    painter.setPen(QPen(Theme::colour(Text, 0.45), 1));
    painter.setBrush(Theme::colour(Neutral, 0.16));
    painter.drawPolygon(project(projector, {{0, box.low[1], box.low[2]},
                                            {0, box.high[1], box.low[2]},
                                            {0, box.high[1], box.high[2]},
                                            {0, box.low[1], box.high[2]}}));
}

} // namespace latentlens::space
