#include "widgets/charts/PlotView.h"

#include "core/base/Error.h"
#include "widgets/charts/BarChart.h"
#include "widgets/charts/CurveChart.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/common/Icons.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QMessageBox>

namespace latentlens {
namespace {

QStringList textsOf(const std::vector<std::string> &texts)
{
    QStringList list;
    for (const std::string &text : texts)
        list.append(qs(text));
    return list;
}

BarData barsOf(const Plot &plot)
{
    BarData data{.title = qs(plot.title), .categories = textsOf(plot.categories), .percent = plot.isShare};
    for (const Plot::Series &series : plot.series)
        data.series.push_back({qs(series.name), seriesColour(plot, int(data.series.size())), series.y,
                               series.lower, series.upper, textsOf(series.notes)});
    return data;
}

HeatMapData cellsOf(const Plot &plot)
{
    HeatMapData data{.rowTitle = qs(plot.yTitle),
                     .columnTitle = qs(plot.xTitle),
                     .valueTitle = qs(plot.title),
                     .columns = textsOf(plot.categories),
                     .logarithmic = plot.isLogarithmic};
    for (const Plot::Series &row : plot.series) {
        data.rows.append(qs(row.name));
        data.values.insert(data.values.end(), row.y.begin(), row.y.end());
        data.values.resize(data.rows.size() * data.columns.size(), float(qQNaN()));
    }
    return data;
}

} // namespace

PlotView::PlotView()
{
    (new QVBoxLayout(this))->setContentsMargins({});
    setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(addAction(themedIcon("camera"), tr("Save as a picture…")), &QAction::triggered, this,
            &PlotView::askAndSave);
    connect(&Theme::instance(), &Theme::changed, this, &PlotView::fillChart);
    createChart();
}

void PlotView::setPlot(Plot plot)
{
    const Plot::Kind before = m_plot.kind;
    m_plot = std::move(plot);
    if (m_plot.kind != before)
        createChart();
    fillChart();
}

void PlotView::setHighlighted(int series, int index)
{
    if (auto *bars = qobject_cast<BarChart *>(m_chart))
        bars->setHighlighted(index);
    else if (auto *map = qobject_cast<HeatMap *>(m_chart))
        map->setHighlighted(series, index);
    else
        static_cast<CurveChart *>(m_chart)->setHighlighted(series, index);
}

void PlotView::createChart()
{
    delete m_chart;
    if (m_plot.kind == Plot::Kind::Bars) {
        auto *bars = new BarChart;
        connect(bars, &BarChart::barClicked, this,
                [this](int category, int series) { emit clicked(series, category); });
        m_chart = bars;
    } else if (m_plot.kind == Plot::Kind::HeatMap) {
        auto *map = new HeatMap;
        connect(map, &HeatMap::cellClicked, this, &PlotView::clicked);
        m_chart = map;
    } else {
        auto *curves = new CurveChart;
        connect(curves, &CurveChart::pointClicked, this, &PlotView::clicked);
        m_chart = curves;
    }
    layout()->addWidget(m_chart);
}

void PlotView::fillChart()
{
    if (auto *bars = qobject_cast<BarChart *>(m_chart))
        bars->setData(barsOf(m_plot));
    else if (auto *map = qobject_cast<HeatMap *>(m_chart))
        map->setData(cellsOf(m_plot));
    else
        static_cast<CurveChart *>(m_chart)->setData(m_plot);
}

void PlotView::askAndSave()
{
    const QString file = QFileDialog::getSaveFileName(window(), tr("Save the chart"), "chart.png",
                                                      tr("Pictures (*.png *.pdf)"));
    try {
        if (!file.isEmpty())
            m_chart->save(file);
    } catch (const Error &error) {
        QMessageBox box(QMessageBox::Warning, tr("Save the chart"), error.what(), QMessageBox::Ok, window());
        box.setTextFormat(Qt::PlainText);
        box.exec();
    }
}

} // namespace latentlens
