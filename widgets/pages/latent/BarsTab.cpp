#include "widgets/pages/latent/BarsTab.h"

#include "core/analyses/study/ScoreReport.h"
#include "core/base/Text.h"
#include "widgets/charts/BarChart.h"
#include "widgets/common/Controls.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/state/Strings.h"

#include <QComboBox>

namespace latentlens {
namespace {

enum Figure { Lscd, Ratio, Accuracy, Count };
enum Order { ByClass, HighestFirst, LowestFirst };

double figureOf(const Dispersion &dispersion, int figure)
{
    return std::array{dispersion.lscd, dispersion.ratio, dispersion.accuracy,
                      double(dispersion.count)}[figure];
}

BarSeries seriesOf(const Snapshot &snapshot, int set, int figure)
{
    BarSeries series{qs(snapshot.study.sets[set].name), dataSetColour(set)};
    for (const Dispersion &dispersion : snapshot.scores.sets[set].dispersion.perClass) {
        series.values.push_back(figureOf(dispersion, figure));
        series.lower.push_back(figure == Ratio ? dispersion.ratioLow : undefined);
        series.upper.push_back(figure == Ratio ? dispersion.ratioHigh : undefined);
        series.notes << BarsTab::tr("%1, accuracy %2, ratio %3")
                            .arg(qs(counted(dispersion.count, "sample")),
                                 qs(formatValue(dispersion.accuracy, ValueFormat::Share)),
                                 qs(describeRatio(dispersion)));
    }
    return series;
}

} // namespace

BarsTab::BarsTab(Workspace &workspace)
    : m_workspace(workspace)
    , m_chart(new BarChart)
    , m_figure(new QComboBox)
    , m_order(new QComboBox)
{
    m_figure->setObjectName("barFigure");
    m_figure->setAccessibleName(tr("Figure"));
    m_figure->addItems({tr("LSCD"), tr("LSCD ratio"), tr("Accuracy"), tr("Count")});
    m_order->setObjectName("barOrder");
    m_order->setAccessibleName(tr("Order of the bars"));
    m_order->addItems({tr("In class order"), tr("Highest first"), tr("Lowest first")});
    m_order->setCurrentIndex(HighestFirst);
    m_chart->setEmptyText(tr("Each class gets a bar here for each visible set."));
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(row({m_figure, m_order, nullptr}));
    layout->addWidget(m_chart, 1);

    whenShownDataChanges(workspace, this, [this] { refresh(); });
    connect(&workspace.selection(), &Selection::filterChanged, this, &BarsTab::refresh);
    for (QComboBox *box : {m_figure, m_order})
        connect(box, &QComboBox::currentIndexChanged, this, &BarsTab::refresh);
    connect(m_chart, &BarChart::barClicked, this, [this](int category, int series) {
        showClass(m_workspace, category, series < 0 ? -1 : m_setOfSeries[series]);
    });
}

void BarsTab::refresh()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    if (!snapshot)
        return m_chart->setData({});
    const LoadedStudy &study = snapshot->study;
    const Selection &selection = m_workspace.selection();
    const int figure = m_figure->currentIndex();
    BarData data{.title = QStringList{tr("Mean distance to the centroid"),
                                      tr("LSCD over training's, 95% interval"), tr("Accuracy"),
                                      tr("Samples")}[figure],
                 .reference = figure == Ratio ? std::optional(1.0) : std::nullopt,
                 .referenceName = figure == Ratio ? qs(study.sets.front().name) : QString(),
                 .percent = figure == Accuracy};
    if (figure == Lscd && snapshot->scores.settings.centroids == CentroidRule::CorrectSamples)
        data.title = tr("Distance to the correct samples' centroid");
    m_setOfSeries.clear();
    for (int set = figure == Ratio && study.setCount() > 1 ? 1 : 0; set < study.setCount(); ++set) {
        if (selection.filter().hiddenSets.contains(study.sets[set].name))
            continue;
        data.series.push_back(seriesOf(*snapshot, set, figure));
        m_setOfSeries.push_back(set);
    }

    const ClassColours colours = classColoursOf(m_workspace);
    std::vector<float> keys;
    for (int index = 0; index < study.classCount(); ++index) {
        data.categories << qs(study.classNames[index]);
        data.chips << colours.colour(index);
        const Dispersion &inFocus = snapshot->scores.sets[selection.focusSet()].dispersion.perClass[index];
        keys.push_back(m_order->currentIndex() == ByClass ? 0 : float(figureOf(inFocus, figure)));
    }
    data.order =
        testOrder(keys, m_order->currentIndex() == LowestFirst ? TestFirst::Lowest : TestFirst::Highest);
    // An isolation leaves the other bars, since a click on one moves it there.
    std::erase_if(data.order, [&](int index) {
        return selection.filter().hiddenClasses.contains(study.classNames[index]);
    });
    m_chart->setData(data.order.empty() ? BarData() : std::move(data));
    if (m_chart->highlighted() != selection.focusClass())
        m_chart->setHighlighted(selection.focusClass());
}

} // namespace latentlens
