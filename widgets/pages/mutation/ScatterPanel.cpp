#include "widgets/pages/mutation/ScatterPanel.h"

#include "core/mutation/correlation/CorrelationReport.h"
#include "widgets/charts/CurveChart.h"
#include "widgets/charts/PlotView.h"
#include "widgets/common/Theme.h"
#include "widgets/pages/mutation/MutantStudy.h"
#include "widgets/state/Strings.h"

#include <QComboBox>

namespace latentlens {

ScatterPanel::ScatterPanel(MutantStudy &study)
    : m_study(study)
    , m_summary(wrappingLabel())
    , m_legend(wrappingLabel({}, "muted"))
    , m_colourBy(new QComboBox)
    , m_dispersion(new QComboBox)
{
    m_summary->setObjectName("studySummary");
    m_legend->setObjectName("scatterLegend");
    m_legend->setTextFormat(Qt::RichText);
    m_colourBy->setObjectName("colourPointsBy");
    m_colourBy->setAccessibleName(tr("Colour by"));
    m_colourBy->addItems({tr("Colour: set"), tr("Colour: fault")});
    m_dispersion->setObjectName("dispersionFigure");
    m_dispersion->setAccessibleName(tr("Figure of the first plot"));
    m_dispersion->addItem(tr("LSCD"), "lscd");
    m_dispersion->addItem(tr("LSCD ratio"), "lscd_ratio");
    m_dispersion->setToolTip(tr("The ratio is over the mutant's own training LSCD, so its scale drops out."));
    QHBoxLayout *header = row({m_summary, m_dispersion, m_colourBy});
    header->setStretch(0, 1);
    QHBoxLayout *plots = row({});
    for (const char *name : {"lscdScatter", "dscScatter", "accuracyScatter"}) {
        auto *view = new PlotView;
        view->setObjectName(name);
        view->chart().setEmptyText(tr("No mutant takes part under these rules."));
        plots->addWidget(view, 1);
        m_plots << view;
        connect(view, &PlotView::clicked, this, [this](int series, int index) {
            const StudyPoint &point = m_study.figures()->points.points[m_groups[series].points[index]];
            m_study.choose({point.mutant, point.set});
        });
    }
    column()->addLayout(header);
    column()->addLayout(plots, 1);
    column()->addWidget(m_legend);

    for (QComboBox *box : {m_colourBy, m_dispersion})
        connect(box, &QComboBox::currentIndexChanged, this, &ScatterPanel::showPlots);
    connect(&study, &MutantStudy::changed, this, &ScatterPanel::showPlots);
    connect(&study, &MutantStudy::choiceChanged, this, &ScatterPanel::showChoice);
    connect(&Theme::instance(), &Theme::changed, this, &ScatterPanel::showPlots);
}

void ScatterPanel::showPlots()
{
    const std::shared_ptr figures = m_study.figures();
    if (!figures)
        return;
    const auto colourBy = ColourPointsBy(m_colourBy->currentIndex());
    m_groups = groupPoints(*figures, colourBy);
    m_summary->setText(qs(describeStudy(*figures)));
    const std::array<std::string, 3> scores{m_dispersion->currentData().toString().toStdString(), "dsc",
                                            "accuracy"};
    for (int place = 0; place < m_plots.size(); ++place) {
        Plot plot = scatterPlot(*figures, figures->points.scoreIndex(scores[place]), m_groups, colourBy);
        if (place == 0)
            showLegend(plot);
        m_plots[place]->setPlot(std::move(plot));
    }
    showChoice();
}

void ScatterPanel::showLegend(const Plot &plot)
{
    QStringList entries;
    for (int group = 0; group < std::ssize(m_groups); ++group)
        entries << QString("<nobr><font color='%1'>●</font>&nbsp;%2</nobr>")
                       .arg(seriesColour(plot, group).name(), qs(m_groups[group].name).toHtmlEscaped());
    entries << (plot.series.size() > m_groups.size() + 1
                    ? tr("Dashes: the fitted lines, grey for all points and in colour for each set")
                    : tr("Dashes: the fitted line"));
    m_legend->setText(entries.join(" &nbsp; "));
}

void ScatterPanel::showChoice()
{
    const MutantStudy::Choice choice = m_study.choice();
    std::pair place{-1, -1};
    for (int group = 0; group < std::ssize(m_groups); ++group) {
        for (int index = 0; index < std::ssize(m_groups[group].points); ++index) {
            const StudyPoint &point = m_study.figures()->points.points[m_groups[group].points[index]];
            if (point.mutant == choice.mutant && point.set == choice.set)
                place = {group, index};
        }
    }
    for (PlotView *view : m_plots)
        view->setHighlighted(place.first, place.second);
}

} // namespace latentlens
