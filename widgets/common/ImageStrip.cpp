#include "widgets/common/ImageStrip.h"

#include "widgets/common/Controls.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace latentlens {
namespace {

constexpr int stripGap = 4;
constexpr int stripCaptionHeight = 16;

} // namespace

ImageStrip::ImageStrip(int places, int side)
    : m_places(places)
    , m_side(side)
{
    setFixedHeight(side + stripCaptionHeight);
    setFocusPolicy(Qt::TabFocus);
}

void ImageStrip::setItems(QList<Item> items)
{
    m_items = std::move(items);
    m_cursor = 0;
    update();
}

QRect ImageStrip::placeOf(int index) const
{
    const int side = std::min(m_side, (width() + stripGap) / m_places - stripGap);
    return {index * (side + stripGap), m_side - side, side, side};
}

int ImageStrip::indexAt(const QPoint &position) const
{
    const int index = position.x() / std::max(1, placeOf(0).width() + stripGap);
    return index < m_items.size() ? index : -1;
}

void ImageStrip::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setFont(Theme::smallFont());
    for (int index = 0; index < m_items.size(); ++index) {
        const QRect place = placeOf(index);
        drawFitted(painter, place, m_items[index].image);
        painter.setPen(Theme::colour(Theme::Role::Muted));
        if (m_items[index].image.isNull())
            painter.drawText(
                place, Qt::AlignCenter,
                painter.fontMetrics().elidedText(m_items[index].name, Qt::ElideLeft, place.width()));
        painter.drawText(
            QRect(place.left(), m_side, place.width(), stripCaptionHeight), Qt::AlignCenter,
            painter.fontMetrics().elidedText(m_items[index].caption, Qt::ElideMiddle, place.width()));
        painter.setPen(QPen(Theme::colour(Theme::Role::Accent), 2));
        if (hasFocus() && index == m_cursor)
            painter.drawRect(place.adjusted(1, 1, -1, -1));
    }
}

void ImageStrip::mousePressEvent(QMouseEvent *event)
{
    if (const int index = indexAt(event->pos()); index >= 0)
        emit clicked(index);
}

void ImageStrip::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    if (!m_items.isEmpty() && (key == Qt::Key_Left || key == Qt::Key_Right))
        m_cursor = std::clamp(m_cursor + (key == Qt::Key_Left ? -1 : 1), 0, int(m_items.size()) - 1);
    else if (!m_items.isEmpty() && (key == Qt::Key_Return || key == Qt::Key_Space))
        emit clicked(m_cursor);
    else
        QWidget::keyPressEvent(event);
    update();
}

bool ImageStrip::event(QEvent *event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(m_items.value(indexAt(help->pos())).toolTip), this);
    return true;
}

} // namespace latentlens
