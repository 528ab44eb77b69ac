#include "widgets/common/Gallery.h"

#include "widgets/common/Controls.h"
#include "widgets/common/Icons.h"
#include "widgets/state/SampleList.h"

#include <QPaintEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>

namespace latentlens {
namespace {

constexpr int padding = 3;
constexpr int captionHeight = 16;
constexpr int badgeSide = 16;

/// The cloud's mark for an error.
void paintCross(QPainter &painter, const QPointF &centre)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(Theme::colour(Theme::Role::Surface));
    painter.drawEllipse(centre, 6.5, 6.5);
    painter.setPen(QPen(Theme::colour(Theme::Role::Danger), 1.6));
    for (const QPointF arm : {QPointF(3, 3), QPointF(3, -3)})
        painter.drawLine(centre - arm, centre + arm);
}

void paintBadge(QPainter &painter, const QPoint &corner, const QString &icon)
{
    const QRect place(corner, QSize(badgeSide, badgeSide));
    painter.setPen(Qt::NoPen);
    painter.setBrush(Theme::colour(Theme::Role::Surface));
    painter.drawEllipse(place);
    themedIcon(icon).paint(&painter, place.adjusted(2, 2, -2, -2));
}

} // namespace

Gallery::Gallery(QAbstractItemModel &model)
    : m_model(model)
{
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Gallery"));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    connect(&model, &QAbstractItemModel::modelReset, this, [this] {
        m_current = -1;
        verticalScrollBar()->setValue(0);
        updateRange();
    });
    connect(&model, &QAbstractItemModel::rowsInserted, this, &Gallery::updateRange);
    connect(&model, &QAbstractItemModel::rowsRemoved, this, &Gallery::updateRange);
    connect(&model, &QAbstractItemModel::dataChanged, this,
            [this](const QModelIndex &first, const QModelIndex &last) {
                viewport()->update(first.row() == last.row() ? cellRect(first.row()) : viewport()->rect());
            });
}

void Gallery::setClassColours(const ClassColours &colours)
{
    if (std::exchange(m_colours, colours) != colours)
        viewport()->update();
}

void Gallery::setPicturesPerCell(int count)
{
    if (count == m_pictures)
        return;
    const int first = std::max(0, rowAt({0, 0}));
    m_pictures = count;
    updateRange();
    verticalScrollBar()->setValue(first / columns() * cellSize().height());
}

int Gallery::picturesWidth() const
{
    return m_pictures * (m_side + 1) - 1;
}

QRect Gallery::pictureRect(int row, int picture) const
{
    const QRect cell = cellRect(row);
    return {cell.center().x() - picturesWidth() / 2 + 1 + picture * (m_side + 1), cell.top() + padding,
            m_side, m_side};
}

int Gallery::columns() const
{
    return std::max(1, viewport()->width() / (picturesWidth() + 2 * padding * m_pictures));
}

QSize Gallery::cellSize() const
{
    return {std::max(1, viewport()->width() / columns()), m_side + 2 * padding + captionHeight};
}

QRect Gallery::cellRect(int row) const
{
    const QSize size = cellSize();
    const qint64 top = qint64(row / columns()) * size.height() - verticalScrollBar()->value();
    return {QPoint(row % columns() * size.width(), int(std::clamp<qint64>(top, -1'000'000, 1'000'000))),
            size};
}

int Gallery::rowAt(const QPoint &position) const
{
    const int column = position.x() / cellSize().width();
    const int row = (position.y() + verticalScrollBar()->value()) / cellSize().height() * columns() + column;
    return column < columns() && row < m_model.rowCount() ? row : -1;
}

void Gallery::updateRange()
{
    const qint64 lines = (m_model.rowCount() + columns() - 1) / columns();
    const qint64 beyond = lines * cellSize().height() - viewport()->height();
    verticalScrollBar()->setRange(0, int(std::clamp<qint64>(beyond, 0, 2'000'000'000)));
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setSingleStep(cellSize().height() / 3);
    viewport()->update();
}

void Gallery::setCurrentRow(int row)
{
    if (row == m_current)
        return;
    viewport()->update(cellRect(std::exchange(m_current, row)));
    if (row < 0)
        return;
    const qint64 top = qint64(row / columns()) * cellSize().height();
    const qint64 least = std::min(top, top + cellSize().height() - viewport()->height());
    verticalScrollBar()->setValue(int(std::clamp<qint64>(verticalScrollBar()->value(), least, top)));
    viewport()->update(cellRect(row));
}

void Gallery::zoom(int steps)
{
    const int first = std::max(0, rowAt({0, 0}));
    m_side = std::clamp(m_side + 28 * steps, 28, 224);
    updateRange();
    verticalScrollBar()->setValue(first / columns() * cellSize().height());
}

void Gallery::paintEvent(QPaintEvent *event)
{
    QPainter painter(viewport());
    painter.fillRect(event->rect(), Theme::colour(Theme::Role::Surface));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(Theme::smallFont());
    const int first = std::max(0, rowAt({0, 0}));
    const int end =
        std::min(m_model.rowCount(), first + (viewport()->height() / cellSize().height() + 2) * columns());
    // Backwards, because the thumbnail that is asked for last is read first.
    for (int row = end - 1; row >= first; --row) {
        if (!event->region().intersects(cellRect(row)))
            continue;
        paintCell(painter, row);
        ++m_cellsPainted;
    }
}

void Gallery::paintCell(QPainter &painter, int row) const
{
    const QModelIndex index = m_model.index(row, 0);
    const QRect cell = cellRect(row);
    const QRect picture = pictureRect(row, 0);
    if (row == m_current) {
        painter.setPen(QPen(Theme::colour(Theme::Role::Accent), hasFocus() ? 2 : 1));
        painter.setBrush(Theme::colour(Theme::Role::AccentSoft));
        painter.drawRoundedRect(QRectF(cell).adjusted(1, 1, -1, -1), 4, 4);
    }
    const auto image = index.data(SampleList::ThumbnailRole).value<QImage>();
    drawFitted(painter, picture, image);
    if (image.isNull()) {
        painter.setPen(Theme::colour(Theme::Role::Muted));
        painter.drawText(
            picture, Qt::AlignCenter,
            painter.fontMetrics().elidedText(index.data().toString(), Qt::ElideLeft, m_side - 4));
    }
    painter.fillRect(picture.left(), picture.bottom() - 1, m_side, 3,
                     m_colours.colour(index.data(SampleList::ClassRole).toInt()));
    if (index.data(SampleList::IsErrorRole).toBool())
        paintCross(painter, picture.bottomRight() - QPointF(7, 10));
    if (index.data(SampleList::IsTaggedRole).toBool())
        paintBadge(painter, picture.topLeft() + QPoint(1, 1), "tag");
    if (index.data(SampleList::IsRelabelledRole).toBool())
        paintBadge(painter, picture.topRight() + QPoint(-badgeSide, 1), "check");
    painter.setPen(Theme::colour(Theme::Role::Muted));
    if (m_pictures > 1)
        drawFitted(painter, pictureRect(row, 1), index.data(SampleList::PartnerRole).value<QImage>());
    const QRect caption = QRect(cell.left() + 1, picture.bottom() + 2, cell.width() - 2, captionHeight);
    painter.drawText(caption, Qt::AlignCenter,
                     painter.fontMetrics().elidedText(index.data(SampleList::CaptionRole).toString(),
                                                      Qt::ElideRight, caption.width()));
}

void Gallery::resizeEvent(QResizeEvent *)
{
    updateRange();
}

void Gallery::mousePressEvent(QMouseEvent *event)
{
    const int row = rowAt(event->pos());
    if (row >= 0 && event->modifiers().testFlag(Qt::ControlModifier))
        emit rowDropped(row);
    else if (row >= 0)
        emit rowChosen(row);
}

void Gallery::mouseDoubleClickEvent(QMouseEvent *event)
{
    mousePressEvent(event);
    if (const int row = rowAt(event->pos()); row >= 0 && event->modifiers() == Qt::NoModifier)
        emit rowOpened(row);
}

void Gallery::keyPressEvent(QKeyEvent *event)
{
    const int count = m_model.rowCount();
    const int page = columns() * std::max(1, viewport()->height() / cellSize().height());
    const std::map<int, int> steps{{Qt::Key_Left, -1},       {Qt::Key_Right, 1},
                                   {Qt::Key_Up, -columns()}, {Qt::Key_Down, columns()},
                                   {Qt::Key_PageUp, -page},  {Qt::Key_PageDown, page},
                                   {Qt::Key_Home, -count},   {Qt::Key_End, count}};
    if (steps.contains(event->key()) && count > 0)
        emit rowChosen(std::clamp(m_current + steps.at(event->key()), 0, count - 1));
    else if (event->key() == Qt::Key_Space && count > 0)
        emit rowOpened(std::clamp(m_current, 0, count - 1));
    else if (event->key() == Qt::Key_Delete && m_current >= 0 && m_current < count)
        emit rowDropped(m_current);
    else if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Minus)
        zoom(event->key() == Qt::Key_Plus ? 1 : -1);
    else
        QAbstractScrollArea::keyPressEvent(event);
}

void Gallery::wheelEvent(QWheelEvent *event)
{
    if (event->modifiers().testFlag(Qt::ControlModifier) && event->angleDelta().y() != 0)
        zoom(event->angleDelta().y() > 0 ? 1 : -1);
    else
        QAbstractScrollArea::wheelEvent(event);
}

bool Gallery::viewportEvent(QEvent *event)
{
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    const int row = rowAt(help->pos());
    QToolTip::showText(help->globalPos(), m_model.index(row, 0).data(Qt::ToolTipRole).toString(), viewport(),
                       cellRect(row));
    return true;
}

} // namespace latentlens
