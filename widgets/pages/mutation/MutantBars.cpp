#include "widgets/pages/mutation/MutantBars.h"

#include "core/base/Text.h"
#include "widgets/charts/Chart.h"
#include "widgets/charts/PlotView.h"
#include "widgets/pages/mutation/MutantStudy.h"
#include "widgets/state/Strings.h"

#include <QComboBox>

namespace latentlens {
namespace {

enum Figure { Lscd, Ratio, Accuracy, MutationScore };

Plot::Series barsOf(const std::string &name, int colour, const SetFigures &figures, int figure)
{
    Plot::Series series{.name = name, .colour = colour};
    for (const ModelFigures &one : figures.perClass) {
        series.y.push_back(std::array{one.lscd, one.lscdRatio, one.accuracy, one.mutationScore()}[figure]);
        series.notes.push_back(counted(one.count, "sample"));
    }
    return series;
}

} // namespace

MutantBars::MutantBars(MutantStudy &study)
    : m_study(study)
    , m_name(new ElidedLabel("heading"))
    , m_set(new QComboBox)
    , m_figure(new QComboBox)
    , m_bars(new PlotView)
{
    m_name->setObjectName("mutantName");
    m_set->setObjectName("mutantSet");
    m_set->setAccessibleName(tr("Set"));
    m_set->setToolTip(tr("The set of the table, the heat map and the chosen mutant"));
    m_set->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_figure->setObjectName("mutantFigure");
    m_figure->setAccessibleName(tr("Figure"));
    m_figure->addItems({tr("LSCD"), tr("LSCD ratio"), tr("Accuracy"), tr("Mutation score")});
    m_bars->setObjectName("mutantBars");
    QHBoxLayout *choices = row({m_figure, m_set});
    choices->setStretch(1, 1);
    column()->addWidget(m_name);
    column()->addLayout(choices);
    column()->addWidget(m_bars, 1);

    connect(m_set, &QComboBox::activated, this,
            [this](int set) { m_study.choose({m_study.choice().mutant, set, m_study.choice().classIndex}); });
    connect(m_bars, &PlotView::clicked, this, [this](int, int classIndex) {
        const MutantStudy::Choice choice = m_study.choice();
        m_study.choose({choice.mutant, choice.set, classIndex == choice.classIndex ? noClass : classIndex});
    });
    connect(m_figure, &QComboBox::currentIndexChanged, this, &MutantBars::refresh);
    connect(&study, &MutantStudy::changed, this, &MutantBars::refresh);
    connect(&study, &MutantStudy::choiceChanged, this, &MutantBars::refresh);
}

void MutantBars::refresh()
{
    const std::shared_ptr figures = m_study.figures();
    if (!figures)
        return;
    const MutantStudy::Choice choice = m_study.choice();
    m_set->clear();
    for (const std::string &set : figures->points.sets)
        m_set->addItem(tr("On %1").arg(qs(set)));
    m_set->setCurrentIndex(choice.set);

    const int figure = m_figure->currentIndex();
    const ScoredMutant *scored = choice.mutant < 0 ? nullptr : &figures->scores.mutants[choice.mutant];
    Plot plot{.kind = Plot::Kind::Bars, .isShare = figure >= Accuracy};
    if (scored && scored->sets[choice.set + 1].count > 0) {
        plot.categories = figures->classNames;
        if (figure != MutationScore)
            plot.series.push_back(barsOf("original", 0, figures->scores.original[choice.set + 1], figure));
        plot.series.push_back(barsOf("mutant", 1, scored->sets[choice.set + 1], figure));
    }
    m_bars->setPlot(std::move(plot));
    m_bars->setHighlighted(0, choice.classIndex);
    m_bars->chart().setEmptyText(!scored ? tr("Click a mutant to see it beside the original.")
                                 : scored->problem.empty() ? tr("It has not been run on this set.")
                                                           : qs(scored->problem));
    m_name->setFullText(scored ? qs(scored->mutant.title()) : tr("No mutant"));
    if (scored)
        m_name->setToolTip(plainToolTip(qs(scored->mutant.title() + '\n' + scored->mutant.recipe)));
}

} // namespace latentlens
