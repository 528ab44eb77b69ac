#include "widgets/charts/HeatMap.h"

#include "widgets/charts/ChartParts.h"

#include <qcustomplot.h>

#include <algorithm>

namespace latentlens {

using namespace charts;

HeatMap::HeatMap(QWidget *parent)
    : Chart(parent)
    , m_map(new QCPColorMap(plot().xAxis, plot().yAxis))
{
    plot().xAxis->setVisible(false);
    plot().yAxis->setVisible(false);
    plot().xAxis->setRange(0, 1);
    m_map->setInterpolate(false);
    m_map->setDataRange({0, 1});
    for (const auto paint :
         {&HeatMap::paintCells, &HeatMap::paintNames, &HeatMap::paintTitles, &HeatMap::paintScale})
        addPainter("axes",
                   [this, paint](QPainter &painter) { isEmpty() ? void() : (this->*paint)(painter); });
    refresh();
}

void HeatMap::setData(HeatMapData data)
{
    const QRect before = allCells();
    m_data = std::move(data);
    m_data.values.resize(m_data.rows.size() * m_data.columns.size(), float(qQNaN()));
    if (allCells() != before) {
        m_window = allCells();
        m_cursor = {};
        m_drag.reset();
    }
    measure();
    refresh();
}

void HeatMap::setHighlighted(int row, int column)
{
    m_highlighted = {column, row};
    plot().replot(QCustomPlot::rpQueuedReplot);
}

void HeatMap::resetZoom()
{
    setWindow(allCells());
}

QRectF HeatMap::cellRect(int row, int column) const
{
    if (!m_window.contains(column, row))
        return {};
    const QSizeF size = cellSize();
    const QPointF offset((column - m_window.left()) * size.width(), (row - m_window.top()) * size.height());
    return {plotArea().topLeft() + offset, size};
}

QString HeatMap::describe(const QPoint &position) const
{
    const std::optional<QPoint> cell = cellAt(position);
    if (!cell)
        return {};
    const auto line = [](const QString &title, const QString &text) {
        return title.isEmpty() ? text : title + ": " + text;
    };
    return line(m_data.rowTitle, m_data.rows[cell->y()]) + '\n' +
           line(m_data.columnTitle, m_data.columns[cell->x()]) + '\n' +
           line(m_data.valueTitle, formatNumber(valueAt(*cell), 4));
}

bool HeatMap::isEmpty() const
{
    return allCells().isEmpty();
}

void HeatMap::mousePressEvent(QMouseEvent *event)
{
    if (event->button() != Qt::LeftButton || !cellAt(event->position().toPoint()))
        return Chart::mousePressEvent(event);
    m_drag = {event->position().toPoint(), m_window.topLeft()};
}

void HeatMap::mouseMoveEvent(QMouseEvent *event)
{
    if (!m_drag)
        return;
    const QPoint step = m_drag->start - event->position().toPoint();
    m_drag->moved |= step.manhattanLength() > 4;
    if (m_drag->moved) {
        const QPointF cells(step.x() / cellSize().width(), step.y() / cellSize().height());
        setWindow({m_drag->corner + cells.toPoint(), m_window.size()});
    }
}

void HeatMap::mouseReleaseEvent(QMouseEvent *event)
{
    if (!m_drag || event->button() != Qt::LeftButton)
        return;
    const Drag drag = *std::exchange(m_drag, {});
    if (const std::optional<QPoint> cell = cellAt(drag.start); cell && !drag.moved) {
        m_cursor = *cell;
        emit cellClicked(cell->y(), cell->x());
    }
}

void HeatMap::wheelEvent(QWheelEvent *event)
{
    constexpr int turnPerStep = 120;
    const std::optional<QPoint> cell = cellAt(event->position().toPoint());
    event->setAccepted(cell.has_value());
    if (!cell)
        return;
    m_wheelRest += event->angleDelta().y();
    if (const int steps = m_wheelRest / turnPerStep; steps != 0)
        zoom(steps, *cell);
    m_wheelRest %= turnPerStep;
}

void HeatMap::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    const QPoint step((key == Qt::Key_Right) - (key == Qt::Key_Left),
                      (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (isEmpty())
        return Chart::keyPressEvent(event);
    if (!step.isNull()) {
        moveCursor(step);
    } else if (isActivationKey(key)) {
        emit cellClicked(m_cursor.y(), m_cursor.x());
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        moveCursor({});
        zoom(key == Qt::Key_Minus ? -1 : 1, m_cursor);
    } else if (key == Qt::Key_Home) {
        resetZoom();
    } else {
        Chart::keyPressEvent(event);
    }
}

QRect HeatMap::allCells() const
{
    return {0, 0, int(m_data.columns.size()), int(m_data.rows.size())};
}

float HeatMap::valueAt(const QPoint &cell) const
{
    return m_data.values[cell.y() * m_data.columns.size() + cell.x()];
}

QSizeF HeatMap::cellSize() const
{
    return {double(plotArea().width()) / m_window.width(), double(plotArea().height()) / m_window.height()};
}

std::optional<QPoint> HeatMap::cellAt(const QPoint &position) const
{
    if (isEmpty() || !plotArea().contains(position))
        return {};
    const QPoint pixel = position - plotArea().topLeft();
    const QSize bins = binCounts();
    return largestIn(cellsOfBin({(2 * pixel.x() + 1) * bins.width() / (2 * plotArea().width()),
                                 (2 * pixel.y() + 1) * bins.height() / (2 * plotArea().height())},
                                bins));
}

QSize HeatMap::binCounts() const
{
    constexpr int pixelsPerBin = 2;
    return m_window.size().boundedTo(plotArea().size() / pixelsPerBin).expandedTo({1, 1});
}

QRect HeatMap::cellsOfBin(const QPoint &bin, const QSize &bins) const
{
    const auto corner = [&](int x, int y) {
        return m_window.topLeft() +
               QPoint(x * m_window.width() / bins.width(), y * m_window.height() / bins.height());
    };
    return {corner(bin.x(), bin.y()), corner(bin.x() + 1, bin.y() + 1) - QPoint(1, 1)};
}

QPoint HeatMap::largestIn(const QRect &cells) const
{
    QPoint best = cells.topLeft();
    float largest = -std::numeric_limits<float>::infinity();
    for (int row = cells.top(); row <= cells.bottom(); ++row) {
        const float *values = m_data.values.data() + row * m_data.columns.size();
        for (int column = cells.left(); column <= cells.right(); ++column) {
            if (values[column] > largest) {
                largest = values[column];
                best = {column, row};
            }
        }
    }
    return best;
}

void HeatMap::setWindow(QRect cells)
{
    const QRect all = allCells();
    cells.setSize(cells.size().boundedTo(all.size()));
    cells.moveTo(std::clamp(cells.left(), 0, all.width() - cells.width()),
                 std::clamp(cells.top(), 0, all.height() - cells.height()));
    if (std::exchange(m_window, cells) != cells)
        refresh();
}

void HeatMap::zoom(int steps, const QPoint &cell)
{
    constexpr int fewestCells = 4;
    const QSize size = (m_window.size() / std::pow(1.5, steps)).expandedTo({fewestCells, fewestCells});
    const QPoint inside = cell - m_window.topLeft();
    const QPoint kept(int((inside.x() + 0.5) * size.width() / m_window.width()),
                      int((inside.y() + 0.5) * size.height() / m_window.height()));
    setWindow({cell - kept, size});
}

void HeatMap::moveCursor(const QPoint &step)
{
    m_cursor = {std::clamp(m_cursor.x() + step.x(), 0, allCells().right()),
                std::clamp(m_cursor.y() + step.y(), 0, allCells().bottom())};
    const QPoint corner(std::clamp(m_window.left(), m_cursor.x() - m_window.width() + 1, m_cursor.x()),
                        std::clamp(m_window.top(), m_cursor.y() - m_window.height() + 1, m_cursor.y()));
    setWindow({corner, m_window.size()});
    announce(cellRect(m_cursor.y(), m_cursor.x()).center().toPoint());
}

} // namespace latentlens
