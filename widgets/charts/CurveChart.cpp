#include "widgets/charts/CurveChart.h"

#include "widgets/charts/ChartParts.h"
#include "widgets/common/ClassColours.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

#include <qcustomplot.h>

#include <cmath>

namespace latentlens {
namespace {

using Style = Plot::Series::Style;
using namespace charts;

/// More colours than this come from the larger palette of the classes.
constexpr int setColourCount = 7;
/// Among more, a name could be any neighbour's.
constexpr int mostNamedPoints = 50;

int colourNumber(const Plot &plot, int series)
{
    const int chosen = plot.series[series].colour;
    return chosen == Plot::Series::byPosition ? series + 1 : chosen;
}

bool hasWholeX(const Plot &plot)
{
    return std::ranges::all_of(plot.series, [](const Plot::Series &series) {
        return series.style != Style::Points &&
               std::ranges::all_of(series.x, [](double x) { return std::isnan(x) || x == std::round(x); });
    });
}

void padRange(QCPAxis &axis)
{
    const QCPRange range = axis.range();
    if (axis.scaleType() == QCPAxis::stLogarithmic)
        axis.setRange(range.lower / 1.5, range.upper * 1.5);
    else
        axis.setRange(range.lower - 0.04 * range.size(), range.upper + 0.04 * range.size());
}

} // namespace

QColor seriesColour(const Plot &plot, int series)
{
    int highest = 0;
    for (int other = 0; other < int(plot.series.size()); ++other)
        highest = std::max(highest, colourNumber(plot, other));
    const int number = colourNumber(plot, series);
    if (number < 0)
        return Theme::colour(Theme::Role::Muted);
    return highest < setColourCount ? dataSetColour(number)
                                    : ClassColours().colour(number % ClassColours::paletteSize);
}

CurveChart::CurveChart(QWidget *parent)
    : Chart(parent)
{
    addPainter("axes", [this](QPainter &painter) {
        paintNames(painter);
        paintRings(painter);
    });
    refresh();
}

void CurveChart::setData(Plot data)
{
    m_data = std::move(data);
    for (Plot::Series &series : m_data.series) {
        series.x.resize(series.y.size(), qQNaN());
        series.notes.resize(series.y.size());
    }
    refresh();
}

void CurveChart::setHighlighted(int series, int index)
{
    m_highlighted = {series, index};
    plot().replot(QCustomPlot::rpQueuedReplot);
}

bool CurveChart::isDrawn(Place place) const
{
    if (std::size_t(place.series) >= m_data.series.size())
        return false;
    const Plot::Series &series = m_data.series[place.series];
    return std::size_t(place.index) < series.y.size() && std::isfinite(series.x[place.index]) &&
           std::isfinite(series.y[place.index]) && (!m_data.isLogarithmic || series.y[place.index] > 0);
}

std::optional<QPointF> CurveChart::pointPosition(int series, int index) const
{
    if (!isDrawn({series, index}))
        return {};
    return QPointF(plot().xAxis->coordToPixel(m_data.series[series].x[index]),
                   plot().yAxis->coordToPixel(m_data.series[series].y[index]));
}

std::optional<CurveChart::Place> CurveChart::placeAt(const QPoint &position) const
{
    std::optional<Place> nearest;
    double reach = 12;
    for (int series = 0; series < int(m_data.series.size()); ++series) {
        for (int index = 0;
             m_data.series[series].style != Style::Dashes && index < int(m_data.series[series].y.size());
             ++index) {
            const std::optional<QPointF> point = pointPosition(series, index);
            if (const double distance = point ? QLineF(*point, position).length() : reach; distance < reach) {
                reach = distance;
                nearest = {series, index};
            }
        }
    }
    return nearest;
}

QString CurveChart::describe(const QPoint &position) const
{
    const std::optional<Place> place = placeAt(position);
    if (!place)
        return {};
    const Plot::Series &series = m_data.series[place->series];
    const double y = series.y[place->index];
    QStringList lines{qs(series.name), qs(series.notes[place->index]),
                      qs(m_data.xTitle) + ": " + formatNumber(series.x[place->index], 4),
                      qs(m_data.yTitle.empty() ? m_data.title : m_data.yTitle) + ": " +
                          (m_data.isShare ? formatPercent(y) : formatNumber(y, 4))};
    lines.removeAll(QString());
    return lines.join('\n');
}

bool CurveChart::isEmpty() const
{
    for (int series = 0; series < int(m_data.series.size()); ++series) {
        for (int index = 0; index < int(m_data.series[series].y.size()); ++index) {
            if (isDrawn({series, index}))
                return false;
        }
    }
    return true;
}

void CurveChart::addSeries(int series)
{
    const Plot::Series &data = m_data.series[series];
    QColor colour = seriesColour(m_data, series);
    // A curve rather than a graph, which would sort the points by x.
    auto *curve = new QCPCurve(plot().xAxis, plot().yAxis);
    for (int index = 0; index < int(data.y.size()); ++index) {
        if (std::isfinite(data.x[index]))
            curve->addData(index, data.x[index], isDrawn({series, index}) ? data.y[index] : qQNaN());
    }
    curve->setPen(QPen(colour, data.style == Style::Dashes ? 1.3 : 2,
                       data.style == Style::Dashes ? Qt::DashLine : Qt::SolidLine));
    if (data.style == Style::Points) {
        curve->setLineStyle(QCPCurve::lsNone);
        colour.setAlphaF(0.8F);
    }
    if (data.style == Style::Points || (data.style == Style::Line && data.y.size() <= 25))
        curve->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, QPen(Qt::transparent), colour,
                                               data.y.size() > 500 ? 4 : 7));
    if (data.lower.size() != data.y.size() || data.upper.size() != data.y.size())
        return;
    auto *intervals = new QCPCurve(plot().xAxis, plot().yAxis);
    colour.setAlphaF(0.45F);
    intervals->setPen(QPen(colour, 1.3));
    for (int index = 0; index < int(data.y.size()); ++index) {
        for (const double end : {data.lower[index], data.upper[index], qQNaN()}) {
            if (isDrawn({series, index}))
                intervals->addData(data.x[index], end);
        }
    }
}

void CurveChart::fitAxes()
{
    plot().yAxis->setScaleType(m_data.isLogarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    for (QCPAxis *axis : {plot().xAxis, plot().yAxis}) {
        // The width that is kept if all values are equal.
        axis->setRange(1, axis->scaleType() == QCPAxis::stLogarithmic ? 10
                          : axis == plot().yAxis && m_data.isShare    ? 1.1
                                                                      : 2);
        const double flatWidth = axis->range().size();
        axis->rescale();
        // Values that are all 0, or all 1, are at an end of their scale.
        if (axis->scaleType() == QCPAxis::stLinear) {
            const auto isAll = [&](double value) {
                return std::ranges::all_of(m_data.series, [&](const Plot::Series &series) {
                    return std::ranges::all_of(axis == plot().xAxis ? series.x : series.y,
                                               [&](double one) { return one == value || std::isnan(one); });
                });
            };
            if (isAll(0))
                axis->setRange(0, flatWidth);
            else if (isAll(1))
                axis->setRange(1 - flatWidth, 1);
        }
        padRange(*axis);
    }
}

void CurveChart::arrange()
{
    plot().clearPlottables();
    if (isEmpty())
        return;
    QList<LegendEntry> legend;
    for (int series = 0; series < int(m_data.series.size()); ++series) {
        addSeries(series);
        const Plot::Series &data = m_data.series[series];
        if (!data.name.empty())
            legend.append({qs(data.name), data.style == Style::Dashes && data.colour == Plot::Series::neutral
                                              ? QColor()
                                              : seriesColour(m_data, series)});
    }
    fitAxes();
    const int line = lineHeight();
    const int top = setHeader(qs(m_data.title), legend) + 4;
    const int bottom = (m_data.xTitle.empty() ? 1 : 2) * line + 10;
    plot().xAxis->setLabel(qs(m_data.xTitle));
    plot().yAxis->setLabel(qs(m_data.yTitle));
    setTicks(*plot().yAxis, height() - top - bottom, m_data.isShare);
    QVector<double> ticks;
    QVector<QString> labels;
    plot().yAxis->ticker()->generate(plot().yAxis->range(), {}, 'g', 6, ticks, nullptr, &labels);
    int widest = 0;
    for (const QString &label : labels)
        widest = std::max(widest, QFontMetrics(Theme::smallFont()).horizontalAdvance(label));
    plot().axisRect()->setMargins(
        {widest + (m_data.yTitle.empty() ? 0 : line) + 2 * Theme::grid, top, 3 * Theme::grid, bottom});
    setTicks(*plot().xAxis, plotArea().width(), false, hasWholeX(m_data));
}

QList<CurveChart::PointName> CurveChart::pointNames() const
{
    if (std::ranges::contains(m_data.series, Style::Line, &Plot::Series::style))
        return {};
    QList<QRectF> taken;
    QStringList notes;
    for (int series = 0; series < int(m_data.series.size()); ++series) {
        const Plot::Series &data = m_data.series[series];
        for (int index = 0; data.style == Style::Points && index < int(data.y.size()); ++index) {
            if (const std::optional<QPointF> point = pointPosition(series, index)) {
                taken.append({*point - QPointF(4, 4), QSizeF(8, 8)});
                notes.append(qs(data.notes[index]));
            }
            if (notes.size() > mostNamedPoints)
                return {};
        }
    }
    const QRectF area = plotArea();
    QList<PointName> names;
    for (qsizetype point = 0; point < notes.size(); ++point) {
        const QSizeF size = QFontMetricsF(Theme::smallFont()).size(Qt::TextSingleLine, notes[point]);
        if (notes[point].isEmpty() || size.width() > area.width() / 4)
            continue;
        const QRectF dot = taken[point];
        for (const double left : {dot.right() + 2, dot.left() - 2 - size.width()}) {
            const QRectF box({left, dot.center().y() - size.height() / 2}, size);
            if (box.left() >= area.left() && box.right() <= area.right() &&
                std::ranges::none_of(taken, [&](const QRectF &other) { return other.intersects(box); })) {
                taken.append(box);
                names.append({notes[point], box});
                break;
            }
        }
    }
    return names;
}

void CurveChart::paintNames(QPainter &painter) const
{
    painter.setFont(Theme::smallFont());
    painter.setPen(Theme::colour(Theme::Role::Text));
    for (const PointName &name : pointNames()) {
        // A line that runs through a name would strike it out.
        painter.fillRect(name.box, Theme::colour(Theme::Role::Surface));
        painter.drawText(name.box, Qt::TextSingleLine | Qt::TextDontClip, name.text);
    }
}

void CurveChart::paintRings(QPainter &painter) const
{
    painter.setBrush(Qt::NoBrush);
    for (const auto &[place, role] : {std::pair(m_highlighted, Theme::Role::Text),
                                      {showsCursor() ? m_cursor : Place(), Theme::Role::Accent}}) {
        painter.setPen(QPen(Theme::colour(role), 2));
        if (const std::optional<QPointF> point = pointPosition(place.series, place.index))
            painter.drawEllipse(*point, 7, 7);
    }
}

void CurveChart::mousePressEvent(QMouseEvent *event)
{
    const std::optional<Place> place = placeAt(event->position().toPoint());
    if (event->button() != Qt::LeftButton || !place)
        return Chart::mousePressEvent(event);
    m_cursor = *place;
    emit pointClicked(place->series, place->index);
}

void CurveChart::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    const QPoint step((key == Qt::Key_Right) - (key == Qt::Key_Left),
                      (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (isActivationKey(key) && isDrawn(m_cursor) && m_data.series[m_cursor.series].style != Style::Dashes)
        return emit pointClicked(m_cursor.series, m_cursor.index);
    if (step.isNull() || isEmpty())
        return Chart::keyPressEvent(event);
    m_cursor.series = std::clamp(m_cursor.series + step.y(), 0, int(m_data.series.size()) - 1);
    m_cursor.index =
        std::max(0, std::min(m_cursor.index + step.x(), int(m_data.series[m_cursor.series].y.size()) - 1));
    announce(pointPosition(m_cursor.series, m_cursor.index).value_or(QPointF()).toPoint());
}

} // namespace latentlens
