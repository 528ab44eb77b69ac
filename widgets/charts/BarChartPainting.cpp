#include "widgets/charts/BarChart.h"
#include "widgets/charts/ChartParts.h"
#include "widgets/common/Theme.h"

#include <qcustomplot.h>

#include <QScrollBar>

#include <algorithm>

namespace latentlens {

using namespace charts;
using enum Theme::Role;

namespace {

constexpr int chipWidth = 14;
constexpr int nameGap = 6;
constexpr int scrollBarWidth = 10;

} // namespace

void BarChart::measure()
{
    m_lowest = m_highest = 0;
    const auto include = [this](double value) {
        if (std::isfinite(value)) {
            m_lowest = std::min(m_lowest, value);
            m_highest = std::max(m_highest, value);
        }
    };
    include(m_data.reference.value_or(0));
    const QFontMetrics metrics(Theme::smallFont(QFont::DemiBold));
    m_nameWidth = 0;
    for (const int category : m_data.order) {
        m_nameWidth = std::max(m_nameWidth, metrics.horizontalAdvance(m_data.categories[category]) + 2);
        for (const BarSeries &series : m_data.series)
            for (const double value :
                 {series.values[category], series.lower[category], series.upper[category]})
                include(value);
    }
    if (m_highest == m_lowest)
        m_highest = 1;
}

void BarChart::arrange()
{
    QList<LegendEntry> legend;
    for (const BarSeries &series : m_data.series)
        legend.append({series.name, series.colour});
    if (m_data.reference && !m_data.referenceName.isEmpty())
        legend.append({m_data.referenceName, {}});
    arrangeRows(setHeader(m_data.title, legend), lineHeight() + Theme::grid);

    const double padding = 0.03 * (m_highest - m_lowest);
    plot().xAxis->setRange(m_lowest < 0 ? m_lowest - padding : 0, m_highest + padding);
    setTicks(*plot().xAxis, plotArea().width(), m_data.percent);
    setRangeFromTop(*plot().yAxis, firstRow(), firstRow() + m_rowsInView, plotArea().height());
    plot().clearPlottables();
    for (int series = 0; series < seriesCount(); ++series)
        addSeries(series);
}

void BarChart::arrangeRows(int top, int bottom)
{
    const int room = height() - top - bottom;
    const int leastRow = std::max(lineHeight() + 1, 4 * seriesCount() + 3);
    m_rowsInView = std::max(1, std::min(rowCount(), room / leastRow));
    const bool scrolls = !isEmpty() && m_rowsInView < rowCount();
    const QSignalBlocker blocker(m_scrollBar);
    m_scrollBar->setRange(0, scrolls ? rowCount() - m_rowsInView : 0);
    m_scrollBar->setPageStep(m_rowsInView);
    m_scrollBar->setGeometry(width() - scrollBarWidth - 2, top, scrollBarWidth, room);
    m_scrollBar->setVisible(scrolls);

    const int left = Theme::grid + (m_data.chips.isEmpty() ? 0 : chipWidth) +
                     std::min(m_nameWidth, width() * 3 / 10) + nameGap;
    const int values = QFontMetrics(Theme::smallFont()).horizontalAdvance("no data");
    plot().axisRect()->setMargins({left, top, values + Theme::grid + (scrolls ? scrollBarWidth : 0), bottom});
}

void BarChart::addSeries(int series)
{
    const BarSeries &source = m_data.series[series];
    auto *bars = new QCPBars(plot().yAxis, plot().xAxis);
    bars->setPen(Qt::NoPen);
    bars->setBrush(source.colour);
    bars->setWidth(barThickness() * 0.9);
    for (int row = firstRow(); row < endRow(); ++row)
        if (const double value = valueOf({row, series}); !std::isnan(value))
            bars->addData(keyOf({row, series}), std::clamp(value, m_lowest, m_highest));
}

void BarChart::paintBands(QPainter &painter) const
{
    const auto band = [this](int row) {
        const QRectF place = rowRect(row);
        return QRectF(4, place.top(), width() - 8 - (m_scrollBar->isHidden() ? 0 : scrollBarWidth),
                      place.height());
    };
    if (const int row = rowOf(m_highlighted); row >= firstRow() && row < endRow()) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(Theme::colour(AccentSoft));
        painter.drawRoundedRect(band(row), 4, 4);
    }
    if (showsCursor() && m_cursor.row >= firstRow() && m_cursor.row < endRow()) {
        painter.setPen(QPen(Theme::colour(AccentText), 1));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(band(m_cursor.row), 4, 4);
    }
}

void BarChart::paintNames(QPainter &painter) const
{
    for (int row = firstRow(); row < endRow(); ++row) {
        const int category = m_data.order[row];
        QRectF place = rowRect(row);
        place.setRight(place.left() - nameGap);
        place.setLeft(Theme::grid);
        if (category < m_data.chips.size()) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(m_data.chips[category]);
            painter.drawEllipse(QPointF(place.left() + 5, place.center().y()), 4, 4);
            place.adjust(chipWidth, 0, 0, 0);
        }
        painter.setFont(Theme::smallFont(category == m_highlighted ? QFont::DemiBold : QFont::Normal));
        painter.setPen(Theme::colour(Text));
        const QString name = m_data.categories[category].simplified();
        painter.drawText(place, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(name, Qt::ElideMiddle, int(place.width())));
    }
}

void BarChart::paintMarks(QPainter &painter) const
{
    if (m_data.reference && std::isfinite(*m_data.reference)) {
        const double x = std::floor(plot().xAxis->coordToPixel(*m_data.reference)) + 0.5;
        painter.setPen(QPen(Theme::colour(Text, 0.7), 1, Qt::DashLine));
        painter.drawLine(QPointF(x, plotArea().top()), QPointF(x, plotArea().bottom()));
    }
    for (int row = firstRow(); row < endRow(); ++row) {
        for (int series = 0; series < seriesCount(); ++series)
            paintInterval(painter, {row, series});
        paintValues(painter, row);
    }
    if (showsCursor() && !isEmpty()) {
        painter.setPen(QPen(Theme::colour(Text), 1.5));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(barRect(m_data.order[m_cursor.row], m_cursor.series));
    }
}

void BarChart::paintInterval(QPainter &painter, Slot slot) const
{
    const double lower = m_data.series[slot.series].lower[m_data.order[slot.row]];
    const double upper = m_data.series[slot.series].upper[m_data.order[slot.row]];
    if (!std::isfinite(lower) || !std::isfinite(upper) || std::isnan(valueOf(slot)))
        return;
    const QRectF place = slotRect(slot);
    const QPointF from(plot().xAxis->coordToPixel(lower), place.center().y());
    const QPointF to(plot().xAxis->coordToPixel(upper), place.center().y());
    const QPointF cap(0, std::min(3.0, place.height() / 4));
    painter.setPen(QPen(Theme::colour(Text, 0.85), 1));
    painter.drawLines(QList<QLineF>{{from, to}, {from - cap, from + cap}, {to - cap, to + cap}});
}

double BarChart::endOf(Slot slot) const
{
    const double upper = m_data.series[slot.series].upper[m_data.order[slot.row]];
    const double end = std::isnan(valueOf(slot)) ? 0 : std::fmax(valueOf(slot), upper);
    return plot().xAxis->coordToPixel(std::clamp(end, 0.0, m_highest));
}

void BarChart::paintValues(QPainter &painter, int row) const
{
    if (seriesCount() > 1 && slotRect({row, 0}).height() < lineHeight() - 2)
        return paintGaps(painter, row);
    for (int series = 0; series < seriesCount(); ++series) {
        const QString text = format(valueOf({row, series}));
        QRectF place(0, 0, painter.fontMetrics().horizontalAdvance(text) + 2, lineHeight() - 2);
        place.moveCenter(slotRect({row, series}).center());
        place.moveLeft(endOf({row, series}) + 3);
        // Keeps the lines of the grid and the reference out of the digits.
        painter.fillRect(place, Theme::colour(m_data.order[row] == m_highlighted ? AccentSoft : Surface));
        painter.setPen(Theme::colour(Muted));
        painter.drawText(place, Qt::AlignCenter | Qt::TextDontClip, text);
    }
}

void BarChart::paintGaps(QPainter &painter, int row) const
{
    QRectF place = rowRect(row);
    QList<int> missing;
    for (int series = 0; series < seriesCount(); ++series) {
        place.setLeft(std::max(place.left(), endOf({row, series})));
        if (std::isnan(valueOf({row, series})))
            missing << series;
    }
    if (missing.isEmpty())
        return;
    // Thin bars have no room for text, so the row says it once, after an empty swatch for each such series.
    place.translate(4, 0);
    painter.setBrush(Qt::NoBrush);
    for (const int series : missing) {
        painter.setPen(QPen(m_data.series[series].colour, 1));
        painter.drawRect(QRectF(qFloor(place.left()) + 0.5, qFloor(place.center().y()) - 2.5, 5, 5));
        place.translate(8, 0);
    }
    painter.setPen(Theme::colour(Muted));
    painter.drawText(place, Qt::AlignVCenter | Qt::TextDontClip, "no data");
}

} // namespace latentlens
