#include "widgets/charts/ChartParts.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/common/ClassColours.h"
#include "widgets/common/Theme.h"

#include <qcustomplot.h>

#include <algorithm>

namespace latentlens {

using namespace charts;
using enum Theme::Role;

namespace {

constexpr int gap = 4;
constexpr int scaleWidth = 8;
constexpr int rampStops = 10;
constexpr double slantDegrees = 30;

int widestOf(const QStringList &names)
{
    const QFontMetrics metrics(Theme::smallFont());
    int widest = 0;
    for (const QString &name : names)
        widest = std::max(widest, metrics.horizontalAdvance(name) + 2);
    return widest;
}

/// Every name if they fit at a pinch, else every so many, well apart.
int strideFor(double needed, double cell)
{
    return needed <= cell ? 1 : qCeil(1.5 * needed / cell);
}

QString fitted(const QPainter &painter, const QString &text, double width)
{
    return painter.fontMetrics().elidedText(text.simplified(), Qt::ElideMiddle, int(width));
}

/// Draws text that reads upwards, centred on the point.
void paintUpright(QPainter &painter, const QPointF &centre, const QString &text, double length)
{
    painter.save();
    painter.translate(centre);
    painter.rotate(-90);
    painter.drawText(QRectF(-length / 2, -lineHeight(), length, 2 * lineHeight()), Qt::AlignCenter,
                     fitted(painter, text, length));
    painter.restore();
}

QCPColorGradient themedGradient()
{
    QCPColorGradient gradient;
    for (int stop = 0; stop <= rampStops; ++stop)
        gradient.setColorStopAt(double(stop) / rampStops, heatColour(double(stop) / rampStops));
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    return gradient;
}

} // namespace

void HeatMap::measure()
{
    float lowest = 0;
    float highest = 0;
    for (const float value : m_data.values) {
        if (qIsFinite(value)) {
            lowest = std::min(lowest, value);
            highest = std::max(highest, value);
        }
    }
    m_lowest = lowest;
    m_highest = highest > lowest ? highest : lowest + 1;
    m_rowNameWidth = widestOf(m_data.rows);
    m_columnNameWidth = widestOf(m_data.columns);
}

double HeatMap::fractionOf(double value) const
{
    if (m_data.logarithmic)
        return std::log1p(value - m_lowest) / std::log1p(m_highest - m_lowest);
    return (value - m_lowest) / (m_highest - m_lowest);
}

void HeatMap::arrange()
{
    if (isEmpty())
        return;
    arrangeMargins();
    setRangeFromTop(*plot().yAxis, 0, 1, plotArea().height());
    m_map->setGradient(themedGradient());
    fillMap();
}

void HeatMap::arrangeMargins()
{
    const int line = lineHeight();
    const int left = 2 * gap + line + std::min(m_rowNameWidth, width() / 3) + gap;
    const double middle = m_data.logarithmic ? m_lowest : std::midpoint(m_lowest, m_highest);
    const int right = 5 * gap + scaleWidth + line +
                      widestOf({formatNumber(m_lowest), formatNumber(middle), formatNumber(m_highest)});
    const double cellWidth = double(width() - left - right) / m_window.width();
    m_slanted = m_columnNameWidth > cellWidth && m_columnNameWidth > 2 * line;
    const double slantedHeight = m_columnNameWidth * std::sin(qDegreesToRadians(slantDegrees)) + line / 2.0;
    m_columnNameHeight = m_slanted ? std::min(qCeil(slantedHeight) + 2, height() / 5) : line;
    plot().axisRect()->setMargins({left, Theme::grid, right, m_columnNameHeight + line + 2 * gap});
}

void HeatMap::fillMap()
{
    const QSize bins = binCounts();
    // QCustomPlot places a map by its outer cells' centres, so it needs two of them each way.
    const QSize size = bins.expandedTo({2, 2});
    QCPColorMapData &map = *m_map->data();
    map.setSize(size.width(), size.height());
    map.setRange({0.5 / size.width(), 1 - 0.5 / size.width()},
                 {0.5 / size.height(), 1 - 0.5 / size.height()});
    for (int y = 0; y < size.height(); ++y) {
        for (int x = 0; x < size.width(); ++x) {
            const QPoint bin(std::min(x, bins.width() - 1), std::min(y, bins.height() - 1));
            map.setCell(x, y, std::clamp(fractionOf(valueAt(largestIn(cellsOfBin(bin, bins)))), 0.0, 1.0));
        }
    }
}

void HeatMap::paintCells(QPainter &painter) const
{
    constexpr double smallestDetailed = 7;
    if (std::min(cellSize().width(), cellSize().height()) >= smallestDetailed) {
        QFont font = Theme::smallFont();
        const double needed = std::max(
            QFontMetricsF(font).ascent() / cellSize().height(),
            (widestOf({formatNumber(m_highest), m_highest <= 1 ? "0.888" : ""}) + 1) / cellSize().width());
        constexpr double mostShrinking = 1.22;
        font.setPointSizeF(font.pointSizeF() / std::clamp(needed, 1.0, mostShrinking));
        painter.setFont(font);
        for (int row = m_window.top(); row <= m_window.bottom(); ++row)
            for (int column = m_window.left(); column <= m_window.right(); ++column)
                paintCell(painter, {column, row}, needed <= mostShrinking);
    }
    painter.setBrush(Qt::NoBrush);
    const auto outline = [&](const QPoint &cell, const QColor &colour) {
        painter.setPen(QPen(colour, 2));
        if (m_window.contains(cell))
            painter.drawRect(cellRect(cell.y(), cell.x()));
    };
    outline(m_highlighted, dataSetColour(2));
    if (showsCursor())
        outline(m_cursor, Theme::colour(Text));
}

void HeatMap::paintCell(QPainter &painter, const QPoint &cell, bool withValue) const
{
    const QRectF place = cellRect(cell.y(), cell.x());
    const float value = valueAt(cell);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(Theme::colour(Surface), 1));
    painter.drawRect(place);
    if (std::isnan(value)) {
        painter.setPen(QPen(Theme::colour(Outline), 1));
        painter.drawLine(place.bottomLeft() + QPointF(2, -2), place.topRight() + QPointF(-2, 2));
    } else if (const QString text = formatNumber(value);
               withValue && painter.fontMetrics().horizontalAdvance(text) < place.width()) {
        const bool darkCell = qGray(heatColour(fractionOf(value)).rgb()) < 140;
        painter.setPen(value == 0 ? Theme::colour(Disabled) : darkCell ? Qt::white : Qt::black);
        painter.drawText(place, Qt::AlignCenter | Qt::TextDontClip, text);
    }
}

void HeatMap::paintNames(QPainter &painter) const
{
    const QRectF area = plotArea();
    const int line = lineHeight();
    painter.setPen(Theme::colour(Text));
    const double nameLeft = 2 * gap + line;
    const double nameWidth = area.left() - gap - nameLeft;
    const int rowStride = strideFor(line - 2, cellSize().height());
    for (int row = m_window.top() + rowStride / 2; row <= m_window.bottom(); row += rowStride) {
        const double y = cellRect(row, m_window.left()).center().y();
        painter.drawText(QRectF(nameLeft, y - line, nameWidth, 2 * line), Qt::AlignRight | Qt::AlignVCenter,
                         fitted(painter, m_data.rows[row], nameWidth));
    }

    const double slant = std::sin(qDegreesToRadians(slantDegrees));
    const int columnStride =
        strideFor(m_slanted ? (line - 3) / slant : m_columnNameWidth, cellSize().width());
    for (int column = m_window.left() + columnStride / 2; column <= m_window.right();
         column += columnStride) {
        const double x = cellRect(m_window.top(), column).center().x();
        painter.save();
        painter.translate(x, area.bottom() + 2);
        if (m_slanted) {
            const double length = std::min((m_columnNameHeight - line / 2.0) / slant, x);
            painter.rotate(-slantDegrees);
            painter.drawText(QRectF(-length, -2, length, line), Qt::AlignRight,
                             fitted(painter, m_data.columns[column], length));
        } else {
            painter.drawText(QRectF(-m_columnNameWidth, 0, 2 * m_columnNameWidth, line), Qt::AlignCenter,
                             m_data.columns[column]);
        }
        painter.restore();
    }
}

void HeatMap::paintTitles(QPainter &painter) const
{
    const QRectF area = plotArea();
    const double inset = gap + lineHeight() / 2.0;
    painter.setPen(Theme::colour(Muted));
    paintUpright(painter, {inset, area.center().y()}, m_data.rowTitle, area.height());
    paintUpright(painter, {width() - inset, area.center().y()},
                 m_data.valueTitle + (m_data.logarithmic ? " (log scale)" : ""), area.height());
    const bool pooled = binCounts() != m_window.size();
    const QString title = m_data.columnTitle + (pooled ? " (largest of each block; scroll to zoom)" : "");
    const double centre = pooled ? width() / 2.0 : area.center().x();
    const double length = pooled ? width() : area.width();
    painter.drawText(QRectF(centre - length / 2, height() - gap - lineHeight(), length, lineHeight()),
                     Qt::AlignCenter, fitted(painter, title, length));
}

void HeatMap::paintScale(QPainter &painter) const
{
    const QRectF area = plotArea();
    const QRectF bar(area.right() + 2 * gap, area.top(), scaleWidth, area.height());
    QLinearGradient ramp(bar.bottomLeft(), bar.topLeft());
    for (int stop = 0; stop <= rampStops; ++stop)
        ramp.setColorAt(double(stop) / rampStops, heatColour(double(stop) / rampStops));
    painter.setPen(Qt::NoPen);
    painter.setBrush(ramp);
    painter.drawRoundedRect(bar, 2, 2);

    painter.setPen(Theme::colour(Muted));
    const int line = lineHeight();
    const auto mark = [&](double value) {
        const double top = std::clamp(bar.bottom() - fractionOf(value) * bar.height() - line / 2.0,
                                      bar.top() - 2, bar.bottom());
        painter.drawText(QRectF(bar.right() + gap, top, width(), line), Qt::AlignVCenter,
                         formatNumber(value));
    };
    mark(m_lowest);
    mark(m_highest);
    if (!m_data.logarithmic)
        return mark(std::midpoint(m_lowest, m_highest));
    for (int power = 1; (1 - fractionOf(std::pow(10, power))) * bar.height() > 1.5 * line; ++power)
        mark(std::pow(10, power));
}

} // namespace latentlens
