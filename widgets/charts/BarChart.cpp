#include "widgets/charts/BarChart.h"

#include "widgets/charts/ChartParts.h"

#include <qcustomplot.h>

#include <QScrollBar>

#include <algorithm>
#include <numeric>

namespace latentlens {

using namespace charts;

BarChart::BarChart(QWidget *parent)
    : Chart(parent)
    , m_scrollBar(new QScrollBar(Qt::Vertical, this))
{
    plot().yAxis->setVisible(false);
    addPainter("background", [this](QPainter &painter) { paintBands(painter); });
    addPainter("axes", [this](QPainter &painter) { paintNames(painter); });
    addPainter("axes", [this](QPainter &painter) { paintMarks(painter); });
    connect(m_scrollBar, &QScrollBar::valueChanged, this, &BarChart::refresh);
    refresh();
}

void BarChart::setData(BarData data)
{
    m_data = std::move(data);
    const auto count = std::size_t(m_data.categories.size());
    for (BarSeries &series : m_data.series)
        for (std::vector<double> *column : {&series.values, &series.lower, &series.upper})
            column->resize(count, qQNaN());
    if (m_data.order.empty()) {
        m_data.order.resize(count);
        std::iota(m_data.order.begin(), m_data.order.end(), 0);
    }
    std::erase_if(m_data.order, [count](int category) { return std::size_t(category) >= count; });
    if (m_cursor.row >= rowCount() || m_cursor.series >= seriesCount())
        m_cursor = {};
    measure();
    refresh();
}

void BarChart::setHighlighted(int category)
{
    if (std::exchange(m_highlighted, category) == category)
        return;
    scrollTo(category);
    refresh();
}

void BarChart::scrollTo(int category)
{
    if (const int row = rowOf(category); row >= 0)
        m_scrollBar->setValue(std::clamp(firstRow(), row - m_rowsInView + 1, row));
}

QRect BarChart::barRect(int category, int series) const
{
    const Slot slot{rowOf(category), series};
    if (slot.row < firstRow() || slot.row >= endRow() || series < 0 || series >= seriesCount())
        return {};
    QRectF place = slotRect(slot);
    if (const double value = valueOf(slot); std::isfinite(value)) {
        const auto [left, right] =
            std::ranges::minmax({plot().xAxis->coordToPixel(0), plot().xAxis->coordToPixel(value)});
        place.setLeft(left);
        place.setRight(std::max(right, left + 2));
    }
    return place.toRect();
}

QString BarChart::describe(const QPoint &position) const
{
    const std::optional<Slot> slot = slotAt(position);
    if (!slot)
        return {};
    const int category = m_data.order[slot->row];
    QString text = m_data.categories[category];
    for (const BarSeries &series : m_data.series) {
        text += '\n' + series.name + ": " + format(series.values[category]);
        if (!std::isnan(series.lower[category]) && !std::isnan(series.upper[category]))
            text += " (" + format(series.lower[category]) + " to " + format(series.upper[category]) + ')';
        if (const QString note = series.notes.value(category); !note.isEmpty())
            text += ", " + note;
    }
    return text;
}

bool BarChart::isEmpty() const
{
    return rowCount() == 0 || seriesCount() == 0;
}

void BarChart::mousePressEvent(QMouseEvent *event)
{
    const std::optional<Slot> slot = slotAt(event->position().toPoint());
    if (!slot || event->button() != Qt::LeftButton)
        return Chart::mousePressEvent(event);
    m_cursor = {slot->row, std::max(slot->series, 0)};
    emit barClicked(m_data.order[slot->row], slot->series);
}

void BarChart::wheelEvent(QWheelEvent *event)
{
    constexpr int turnPerRow = 40;
    m_wheelRest += event->angleDelta().y();
    m_scrollBar->setValue(firstRow() - m_wheelRest / turnPerRow);
    m_wheelRest %= turnPerRow;
    event->setAccepted(m_scrollBar->maximum() > 0);
}

void BarChart::keyPressEvent(QKeyEvent *event)
{
    const QHash<int, Slot> steps{{Qt::Key_Up, {-1, 0}},
                                 {Qt::Key_Down, {1, 0}},
                                 {Qt::Key_Left, {0, -1}},
                                 {Qt::Key_Right, {0, 1}},
                                 {Qt::Key_PageUp, {-m_rowsInView, 0}},
                                 {Qt::Key_PageDown, {m_rowsInView, 0}},
                                 {Qt::Key_Home, {-rowCount(), 0}},
                                 {Qt::Key_End, {rowCount(), 0}}};
    if (isEmpty() || !(isActivationKey(event->key()) || steps.contains(event->key())))
        return Chart::keyPressEvent(event);
    const Slot step = steps.value(event->key());
    m_cursor = {std::clamp(m_cursor.row + step.row, 0, rowCount() - 1),
                std::clamp(m_cursor.series + step.series, 0, seriesCount() - 1)};
    scrollTo(m_data.order[m_cursor.row]);
    announce(slotRect(m_cursor).center().toPoint());
    if (isActivationKey(event->key()))
        emit barClicked(m_data.order[m_cursor.row], m_cursor.series);
}

int BarChart::rowOf(int category) const
{
    const auto place = std::ranges::find(m_data.order, category);
    return place == m_data.order.end() ? -1 : int(place - m_data.order.begin());
}

int BarChart::firstRow() const
{
    return m_scrollBar->value();
}

int BarChart::endRow() const
{
    return isEmpty() ? 0 : std::min(rowCount(), firstRow() + m_rowsInView);
}

double BarChart::barThickness() const
{
    constexpr double thickestPixels = 18;
    return std::min((seriesCount() == 1 ? 0.64 : 0.76) / seriesCount(), thickestPixels / rowRect(0).height());
}

double BarChart::keyOf(Slot slot) const
{
    return slot.row + 0.5 + (slot.series - (seriesCount() - 1) / 2.0) * barThickness();
}

double BarChart::valueOf(Slot slot) const
{
    return m_data.series[slot.series].values[m_data.order[slot.row]];
}

QRectF BarChart::rowRect(int row) const
{
    const QRectF area = plotArea();
    const double height = std::max(1.0, area.height() / m_rowsInView);
    return {area.left(), area.top() + (row - firstRow()) * height, area.width(), height};
}

QRectF BarChart::slotRect(Slot slot) const
{
    const QRectF row = rowRect(slot.row);
    const double top = row.top() + (keyOf(slot) - slot.row - barThickness() / 2) * row.height();
    return {row.left(), top, row.width(), barThickness() * row.height()};
}

std::optional<BarChart::Slot> BarChart::slotAt(const QPoint &position) const
{
    const double y = position.y() + 0.5;
    const int row = firstRow() + qFloor((y - plotArea().top()) / rowRect(0).height());
    if (row < firstRow() || row >= endRow())
        return {};
    if (position.x() < plotArea().left())
        return Slot{row, -1};
    const QRectF first = slotRect({row, 0});
    return Slot{row, std::clamp(qFloor((y - first.top()) / first.height()), 0, seriesCount() - 1)};
}

QString BarChart::format(double value) const
{
    return m_data.percent ? formatPercent(value) : formatNumber(value);
}

} // namespace latentlens
