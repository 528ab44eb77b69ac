#include "widgets/charts/Histogram.h"

#include "widgets/charts/ChartParts.h"
#include "widgets/common/Theme.h"

#include <qcustomplot.h>

#include <algorithm>
#include <numeric>

namespace latentlens {

using namespace charts;

namespace {

double totalOf(const HistogramSeries &series)
{
    return std::reduce(series.counts.begin(), series.counts.end());
}

} // namespace

Histogram::Histogram(QWidget *parent)
    : Chart(parent)
{
    plot().xAxis->grid()->setVisible(false);
    plot().yAxis->setLabel("Share of set");
    addPainter("grid", [this](QPainter &painter) { paintRange(painter); });
    refresh();
}

void Histogram::setData(HistogramData data)
{
    if (data.edges != m_data.edges) {
        m_range.reset();
        m_dragging = false;
    }
    m_data = std::move(data);
    if (!std::ranges::all_of(m_data.edges, [](double edge) { return std::isfinite(edge); }))
        m_data.edges.clear();
    for (HistogramSeries &series : m_data.series)
        if (!series.counts.empty())
            series.counts.resize(std::max(0, binCount()));
    refresh();
}

void Histogram::clearRange()
{
    if (m_dragging)
        return;
    m_range.reset();
    refresh();
}

QRect Histogram::binRect(int bin) const
{
    if (bin < 0 || bin >= binCount())
        return {};
    const int left = qRound(plot().xAxis->coordToPixel(shownEdge(bin)));
    const int right = qRound(plot().xAxis->coordToPixel(shownEdge(bin + 1)));
    return {left, plotArea().top(), std::max(1, right - left), plotArea().height()};
}

QString Histogram::describe(const QPoint &position) const
{
    if (isEmpty() || !plotArea().contains(position))
        return {};
    const int bin = nearestBin(position.x());
    QString text = formatNumber(m_data.edges[bin], 4) + " to " + formatNumber(m_data.edges[bin + 1], 4);
    for (const HistogramSeries &series : m_data.series)
        if (const double total = totalOf(series); total > 0)
            text += '\n' + series.name + ": " + formatNumber(series.counts[bin]) + " (" +
                    formatPercent(series.counts[bin] / total) + ')';
    return text;
}

bool Histogram::isEmpty() const
{
    return binCount() < 1 || !(totalOf(m_data.series[0]) + totalOf(m_data.series[1]) > 0);
}

void Histogram::arrange()
{
    plot().clearPlottables();
    if (isEmpty())
        return;
    QList<LegendEntry> legend;
    double highest = 0;
    for (const HistogramSeries &series : m_data.series) {
        if (const double total = totalOf(series); total > 0) {
            legend.append({series.name + " (" + formatNumber(total) + ')', series.colour});
            highest = std::max(highest, addSeries(series));
        }
    }
    const int line = lineHeight();
    const int left = line + QFontMetrics(Theme::smallFont()).horizontalAdvance("88.8%") + Theme::grid;
    const int bottom = (m_data.valueTitle.isEmpty() ? 1 : 2) * line + 10;
    plot().axisRect()->setMargins({left, setHeader(m_data.title, legend) + 4, 2 * Theme::grid, bottom});
    plot().xAxis->setLabel(m_data.valueTitle);
    plot().xAxis->setRange(shownEdge(0), shownEdge(binCount()));
    plot().yAxis->setRange(0, 1.04 * highest);
    setTicks(*plot().xAxis, plotArea().width(), false);
    setTicks(*plot().yAxis, plotArea().height(), true);
}

double Histogram::addSeries(const HistogramSeries &series)
{
    const double total = totalOf(series);
    QCPGraph *graph = plot().addGraph();
    graph->setLineStyle(QCPGraph::lsStepLeft);
    graph->setAdaptiveSampling(false);
    graph->setPen(QPen(series.colour, 1.5));
    QColor fill = series.colour;
    fill.setAlphaF(0.33F);
    graph->setBrush(fill);
    for (int edge = 0; edge <= binCount(); ++edge)
        graph->addData(shownEdge(edge), series.counts[std::min(edge, binCount() - 1)] / total);
    return std::ranges::max(series.counts) / total;
}

void Histogram::mousePressEvent(QMouseEvent *event)
{
    const QPoint position = event->position().toPoint();
    if (isEmpty() || event->button() != Qt::LeftButton || position.y() < plotArea().top())
        return Chart::mousePressEvent(event);
    m_range = {nearestBin(position.x()), nearestBin(position.x())};
    m_dragging = true;
    refresh();
}

void Histogram::mouseMoveEvent(QMouseEvent *event)
{
    if (!m_dragging)
        return;
    m_range->end = nearestBin(qRound(event->position().x()));
    refresh();
}

void Histogram::mouseReleaseEvent(QMouseEvent *event)
{
    if (!m_dragging || event->button() != Qt::LeftButton)
        return;
    mouseMoveEvent(event);
    m_dragging = false;
    reportRange();
}

void Histogram::keyPressEvent(QKeyEvent *event)
{
    const int step = (event->key() == Qt::Key_Right) - (event->key() == Qt::Key_Left);
    if (step != 0 && !isEmpty()) {
        const int end = m_range ? std::clamp(m_range->end + step, 0, binCount() - 1) : 0;
        m_range = {m_range && event->modifiers() & Qt::ShiftModifier ? m_range->anchor : end, end};
        announce(binRect(end).center());
    } else if (m_range && isActivationKey(event->key())) {
        reportRange();
    } else if (m_range && event->key() == Qt::Key_Escape) {
        m_dragging = false;
        clearRange();
    } else {
        Chart::keyPressEvent(event);
    }
}

double Histogram::shownEdge(int edge) const
{
    // Where all values are equal, the bins have no width of their own.
    const bool collapsed = m_data.edges.back() <= m_data.edges.front();
    return collapsed ? m_data.edges.front() - 0.5 + double(edge) / binCount() : m_data.edges[edge];
}

int Histogram::nearestBin(int x) const
{
    const double value = plot().xAxis->pixelToCoord(x + 0.5);
    int bin = 0;
    while (bin + 1 < binCount() && shownEdge(bin + 1) <= value)
        ++bin;
    return bin;
}

void Histogram::reportRange()
{
    const auto [first, last] = std::ranges::minmax({m_range->anchor, m_range->end});
    emit rangeChosen(m_data.edges[first], m_data.edges[last + 1]);
}

void Histogram::paintRange(QPainter &painter) const
{
    painter.setPen(QPen(Theme::colour(showsCursor() ? Theme::Role::AccentText : Theme::Role::Muted), 1));
    if (m_range) {
        painter.setBrush(Theme::colour(Theme::Role::Neutral, 0.16));
        painter.drawRect(
            QRectF(binRect(m_range->anchor) | binRect(m_range->end)).adjusted(0.5, 0.5, -0.5, 0));
    }
    if (showsCursor()) {
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 4, 4);
    }
}

} // namespace latentlens
