#include "widgets/common/Theme.h"
#include "widgets/space/Notes.h"
#include "widgets/space/SpaceViewPrivate.h"

#include <QLocale>
#include <QPainter>

#include <algorithm>

namespace latentlens {

using namespace space;
using enum Theme::Role;

QString SpaceView::Private::statusText(const Frame &frame) const
{
    const QLocale english(QLocale::English);
    const int total = scene.cloud().size();
    QString text = caption.trimmed();
    if (!text.isEmpty())
        text += text.endsWith('.') ? " " : ". ";
    if (total == 0)
        return text + "No points";
    text += QString("%1 of %2 shown").arg(english.toString(frame.pointCount), english.toString(total));
    if (frame.thinned)
        text += " (a stratified sample)";
    if (scene.selectedCount() > 0)
        text += QString(", %1 selected").arg(english.toString(scene.selectedCount()));
    if (const int lines = int(visibleLinks(scene, links).size()); lines > mostLinks)
        text += QString(", %1 of %2 lines").arg(english.toString(mostLinks), english.toString(lines));
    else if (lines > 0)
        text += QString(", %1 %2").arg(english.toString(lines), lines == 1 ? "line" : "lines");
    return text;
}

QImage SpaceView::Private::compose(const Frame &frame)
{
    const Projector &projector = frame.projector;
    QImage image(frame.image.size(), QImage::Format_RGB32);
    image.setDevicePixelRatio(frame.image.devicePixelRatio());
    image.fill(Theme::colour(Surface));
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    if (!projector.flat && frame.pointCount > 0)
        paintFloor(painter, projector, bounds);
    painter.drawImage(0, 0, frame.image);
    paintLinks(painter, scene, projector, visibleLinks(scene, links));
    if (scene.looks.boundaryShown)
        paintBoundary(painter, projector, bounds);
    thumbnails.paint(painter, scene);

    QList<QRectF> taken{paintCaption(painter, projector.size, statusText(frame)),
                        paintLegend(painter, projector.size, scene)};
    if (const QString reason = view.fallbackReason(); !reason.isEmpty())
        taken << paintWarning(painter, projector.size - QSize(int(taken.last().width()), 0), reason);
    landmarks = placeLandmarks(scene, projector, taken);
    if (scene.looks.shellsShown) {
        QRegion free(QRect({}, projector.size));
        for (const QRectF &place : taken)
            free -= place.toRect();
        painter.setClipRegion(free);
        paintShells(painter, scene, projector, landmarks);
        painter.setClipping(false);
    }
    paintLandmarks(painter, scene, landmarks);
    return image;
}

void SpaceView::Private::paintRing(QPainter &painter, int point, const QColor &colour) const
{
    const std::optional<QPointF> centre = view.screenPosition(point);
    if (!centre)
        return;
    constexpr double radius = 7;
    QRectF ring = QRectF(*centre, *centre).adjusted(-radius, -radius, radius, radius);
    for (const auto &[owner, place] : thumbnails.places())
        if (owner == point)
            ring = place.adjusted(-2, -2, 2, 2);
    painter.setBrush(Qt::NoBrush);
    for (const QPen &pen : {QPen(Theme::colour(Surface), 4.5), QPen(colour, 2)}) {
        painter.setPen(pen);
        painter.drawRoundedRect(ring, radius, radius);
    }
}

void SpaceView::Private::paintPointer(QPainter &painter) const
{
    if (gesture && gesture->moved && gesture->encloses()) {
        painter.setPen(QPen(Theme::colour(AccentText), 1.5));
        painter.setBrush(Theme::colour(Accent, 0.12));
        painter.drawPolygon(gesture->outline, Qt::WindingFill);
    }
    if (const std::optional<QPointF> centre = view.screenPosition(hovered)) {
        paintRing(painter, hovered, Theme::colour(AccentText));
        paintHoverCard(painter, view.size(), *centre, thumbnailSource ? thumbnailSource(hovered) : QImage(),
                       describer ? describer(hovered) : QString("Point %1").arg(hovered));
    }
}

QImage SpaceView::picture(double scale)
{
    constexpr double largestSide = 8192;
    const Frame frame =
        m_private->layer.render(std::clamp(scale, 0.1, largestSide / std::max(width(), height())));
    m_private->thumbnails.follow(m_private->scene, frame.projector);
    QImage image = m_private->compose(frame);
    {
        QPainter painter(&image);
        painter.setRenderHint(QPainter::Antialiasing);
        m_private->paintRing(painter, m_private->current, Theme::colour(Text));
    }
    image.setDevicePixelRatio(1);
    return image;
}

void SpaceView::paintEvent(QPaintEvent *)
{
    Private &d = *m_private;
    d.layer.setPixelRatio(devicePixelRatio());
    d.prepare();
    d.layer.ensureFits();
    if (d.composed.isNull())
        d.composed = d.compose(d.layer.frame());

    QPainter painter(this);
    painter.drawImage(rect(), d.composed);
    painter.setRenderHint(QPainter::Antialiasing);
    paintLinksOf(painter, d.scene, d.layer.frame().projector, d.links, d.current);
    d.paintRing(painter, d.current, Theme::colour(Text));
    d.paintPointer(painter);
    if (hasFocus() && d.keyboardFocus) {
        painter.setPen(QPen(Theme::colour(Accent), 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 4, 4);
    }
}

} // namespace latentlens
