#include "widgets/space/Notes.h"

#include "widgets/common/Theme.h"
#include "widgets/space/Thumbnails.h"

#include <QPainter>

#include <algorithm>

namespace latentlens::space {
namespace {

using enum Theme::Role;

constexpr int margin = Theme::grid;
constexpr int scaleWidth = 132;
constexpr int swatchWidth = 14;

struct Key
{
    QString name;
    QColor colour; ///< Invalid for the cross.
};

void paintBacking(QPainter &painter, const QRectF &place, const QColor &colour)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRoundedRect(place.adjusted(-4, -2, 4, 2), 4, 4);
}

QRectF paintNote(QPainter &painter, const QRectF &room, int alignment, const QString &text, const QColor &ink,
                 const QColor &backing)
{
    const int flags = alignment | Qt::TextWordWrap;
    painter.setFont(Theme::smallFont());
    const QRectF place = QFontMetricsF(painter.fontMetrics()).boundingRect(room, flags, text);
    paintBacking(painter, place, backing);
    painter.setPen(ink);
    painter.drawText(room, flags, text);
    return place.adjusted(-4, -2, 4, 2);
}

QList<Key> keysOf(const Scene &scene)
{
    constexpr int mostKeys = 10;
    QList<Key> keys;
    if (scene.looks.colourBy == ColourBy::Set)
        for (int set = 0; set < scene.setCount() && keys.size() < mostKeys; ++set)
            if (scene.isSetVisible(set))
                keys << Key{scene.looks.setNames.value(set, QString("Set %1").arg(set + 1)),
                            dataSetColour(set)};
    if (const auto &groups = scene.looks.groups.keys; scene.looks.colourBy == ColourBy::Group) {
        for (const auto &[name, colour] :
             std::span(groups).first(std::min<std::size_t>(groups.size(), mostKeys)))
            keys << Key{name, colour};
        if (std::ssize(groups) > mostKeys)
            keys << Key{QString("and %1 more").arg(std::ssize(groups) - mostKeys), Qt::transparent};
    }
    if (scene.looks.colourBy == ColourBy::Score && scene.looks.scores.hasGaps(scene.cloud().positions.size()))
        keys << Key{"no score", Theme::colour(Neutral)};
    if (scene.looks.errorsMarked && scene.errorCount() > 0)
        keys << Key{"misclassified", {}};
    return keys;
}

void paintKey(QPainter &painter, const QRectF &row, const Key &key)
{
    const QPointF centre(row.left() + 4, row.center().y());
    if (key.colour.isValid()) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(key.colour);
        painter.drawEllipse(centre, 4, 4);
    } else {
        painter.setPen(QPen(Theme::colour(Muted), 1.5));
        painter.drawLine(centre - QPointF(3, 3), centre + QPointF(3, 3));
        painter.drawLine(centre - QPointF(3, -3), centre + QPointF(3, -3));
    }
    painter.setPen(Theme::colour(Muted));
    painter.drawText(
        row.adjusted(swatchWidth, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
        painter.fontMetrics().elidedText(key.name, Qt::ElideMiddle, int(row.width()) - swatchWidth));
}

/// Takes three rows.
void paintScale(QPainter &painter, QRectF row, const ScoreScale &scale)
{
    painter.setPen(Theme::colour(Text));
    painter.drawText(row, Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(scale.name, Qt::ElideRight, int(row.width())));
    row.translate(0, row.height());
    QLinearGradient ramp(row.topLeft(), row.topRight());
    for (int stop = 0; stop <= 10; ++stop)
        ramp.setColorAt(stop / 10.0, scoreColour(stop / 10.0));
    painter.setPen(Qt::NoPen);
    painter.setBrush(ramp);
    painter.drawRoundedRect(row.adjusted(0, 4, 0, -3), 3, 3);
    row.translate(0, row.height() - 2);
    painter.setPen(Theme::colour(Muted));
    const auto number = [](float value) {
        return QString::number(value, 'g', std::abs(value) < 1000 ? 3 : 5);
    };
    painter.drawText(row, Qt::AlignLeft, (scale.cutBelow ? "≤ " : "") + number(scale.low));
    painter.drawText(row, Qt::AlignRight, (scale.cutAbove ? "≥ " : "") + number(scale.high));
}

QRectF placeBeside(const QPointF &point, const QSizeF &size, const QSize &view)
{
    constexpr double gap = 16;
    const bool fitsRight = point.x() + gap + size.width() <= view.width() - margin;
    const double left = fitsRight ? point.x() + gap : point.x() - gap - size.width();
    const double top = std::min(point.y() - size.height() / 2, view.height() - margin - size.height());
    return {QPointF(std::max<double>(left, 0), std::max<double>(top, margin)).toPoint(), size};
}

void paintCardFrame(QPainter &painter, const QRectF &card)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(0, 0, 0, 12));
    for (int spread = 1; spread <= 4; ++spread)
        painter.drawRoundedRect(card.adjusted(-spread, 2 - spread, spread, 2 + spread), 8 + spread,
                                8 + spread);
    painter.setPen(Theme::colour(Outline));
    painter.setBrush(Theme::colour(Raised));
    painter.drawRoundedRect(card.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
}

} // namespace

QRectF paintCaption(QPainter &painter, const QSize &view, const QString &text)
{
    return paintNote(painter, QRectF({}, view).adjusted(margin + 2, 0, -margin, -6), Qt::AlignBottom, text,
                     Theme::colour(Muted), Theme::colour(Surface, 0.95));
}

QRectF paintWarning(QPainter &painter, const QSize &room, const QString &text)
{
    return paintNote(painter, QRectF({}, room).adjusted(margin + 4, margin, -margin, 0), Qt::AlignTop, text,
                     Theme::colour(Warning), Theme::colour(WarningSoft));
}

QRectF paintLegend(QPainter &painter, const QSize &view, const Scene &scene)
{
    const QList<Key> keys = keysOf(scene);
    const bool withScale = scene.looks.colourBy == ColourBy::Score && scene.looks.scores.hasValues;
    if (keys.isEmpty() && !withScale)
        return {};
    painter.setFont(Theme::smallFont());
    const QFontMetrics metrics = painter.fontMetrics();
    int width = withScale ? std::max(scaleWidth, metrics.horizontalAdvance(scene.looks.scores.name) + 2) : 0;
    for (const Key &key : keys)
        width = std::max(width, swatchWidth + metrics.horizontalAdvance(key.name) + 2);
    width = std::min(width, std::max(scaleWidth, view.width() / 4));

    QRectF row(view.width() - margin - 4 - width, margin, width, metrics.height() + 2);
    const QRectF place(row.topLeft(),
                       QSizeF(width, row.height() * double(keys.size() + (withScale ? 3 : 0))));
    paintBacking(painter, place, Theme::colour(Surface, 0.95));
    if (withScale) {
        paintScale(painter, row, scene.looks.scores);
        row.translate(0, 3 * row.height());
    }
    for (const Key &key : keys) {
        paintKey(painter, row, key);
        row.translate(0, row.height());
    }
    return place.adjusted(-4, -2, 4, 2);
}

QRectF paintHoverCard(QPainter &painter, const QSize &view, const QPointF &point, const QImage &thumbnail,
                      const QString &text)
{
    constexpr int pictureSide = 84;
    constexpr int longestLine = 220;
    const QStringList lines = text.split('\n').mid(0, 8);
    const auto fontOf = [](qsizetype line) {
        return Theme::smallFont(line == 0 ? QFont::DemiBold : QFont::Normal);
    };
    int textWidth = 0;
    for (qsizetype line = 0; line < lines.size(); ++line)
        textWidth = std::max(textWidth, QFontMetrics(fontOf(line)).horizontalAdvance(lines[line]) + 2);
    textWidth = std::min(textWidth, longestLine);
    const int lineHeight = QFontMetrics(fontOf(0)).height() + 3;
    const int side = thumbnail.isNull() ? 0 : pictureSide;
    const int textLeft = side > 0 ? 2 * margin + side : margin;
    const int textHeight = lineHeight * int(lines.size());

    const QSizeF size(textLeft + textWidth + margin, 2 * margin + std::max(side, textHeight));
    const QRectF card = placeBeside(point, size, view);
    paintCardFrame(painter, card);
    if (side > 0)
        paintThumbnail(painter, {card.left() + margin, card.top() + margin, pictureSide, pictureSide},
                       thumbnail);
    QRectF row(card.left() + textLeft, card.center().y() - textHeight / 2.0, textWidth, lineHeight);
    for (qsizetype line = 0; line < lines.size(); ++line, row.translate(0, lineHeight)) {
        painter.setFont(fontOf(line));
        painter.setPen(Theme::colour(line == 0 ? Text : Muted));
        painter.drawText(row, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(lines[line], Qt::ElideMiddle, textWidth));
    }
    return card;
}

} // namespace latentlens::space
