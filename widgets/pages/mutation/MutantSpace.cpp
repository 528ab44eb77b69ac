#include "widgets/pages/mutation/MutantSpace.h"

#include "core/base/Text.h"
#include "widgets/common/Gallery.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/pages/mutation/MutantStudy.h"
#include "widgets/space/SpaceView.h"
#include "widgets/state/Strings.h"

#include <QPushButton>
#include <QTabWidget>

namespace latentlens {

MutantSpace::MutantSpace(MutantStudy &study)
    : m_study(study)
    , m_list(new KillingList(study.workspace(), this))
    , m_view(new SpaceView)
    , m_gallery(new Gallery(*m_list))
    , m_count(new ElidedLabel("muted"))
    , m_select(new QPushButton(tr("Select in the latent space")))
{
    m_view->setObjectName("mutantCloud");
    m_gallery->setObjectName("killingInputs");
    m_count->setObjectName("killingCount");
    m_select->setObjectName("selectKilling");
    auto *tabs = new QTabWidget;
    tabs->setObjectName("mutantViews");
    tabs->addTab(m_view, tr("Its own cloud"));
    tabs->addTab(m_gallery, tr("Inputs that kill it"));
    tabs->setTabToolTip(1, tr("Each has the colour of its label, and the mutant's prediction below it."));
    column()->addWidget(tabs, 1);
    column()->addLayout(row({m_count, m_select}));

    m_view->setThumbnailSource([this](int place) { return m_list->thumbnail(place); });
    m_view->setDescriber([this](int place) { return m_samples ? m_samples->describe(place) : QString(); });
    connect(&study.workspace().images(), &ImageStore::arrived, m_view, &SpaceView::thumbnailsArrived);
    connect(m_gallery, &Gallery::rowChosen, this, [this](int row) {
        m_gallery->setCurrentRow(row);
        m_view->setCurrentPoint(m_list->places()[row]);
    });
    connect(m_view, &SpaceView::pointClicked, this, [this](int place) {
        const auto found = std::ranges::find(m_list->places(), place);
        m_view->setCurrentPoint(place);
        m_gallery->setCurrentRow(found == m_list->places().end() ? -1
                                                                 : int(found - m_list->places().begin()));
    });
    connect(m_view, &SpaceView::centroidClicked, this, [this](int classIndex) {
        const MutantStudy::Choice choice = m_study.choice();
        m_study.choose({choice.mutant, choice.set, classIndex == choice.classIndex ? noClass : classIndex});
    });
    connect(m_select, &QPushButton::clicked, this, &MutantSpace::selectKilling);
    connect(&m_reader, &JobChannel::failed, &study.workspace(), &Workspace::failed);
    connect(&study, &MutantStudy::changed, this, &MutantSpace::read);
    connect(&study, &MutantStudy::choiceChanged, this, [this] {
        read();
        showKilling();
    });
    showSamples(nullptr);
}

bool MutantSpace::isSettled() const
{
    return !m_reader.isBusy() && (!m_view->isVisible() || m_view->isAtRest());
}

void MutantSpace::read()
{
    const std::shared_ptr figures = m_study.figures();
    const MutantStudy::Choice choice = m_study.choice();
    const int set = choice.set + 1;
    const bool hasSamples = choice.mutant >= 0 && figures->scores.mutants[choice.mutant].sets[set].count > 0;
    decltype(m_wanted) wanted;
    if (hasSamples)
        wanted = {figures->scores.mutants[choice.mutant].mutant.key, figures->scores.sets[set],
                  figures->scores.studySets, figures->scores.settings.centroids};
    if (wanted == m_wanted)
        return;
    m_wanted = std::move(wanted);
    m_reader.abandon();
    showSamples(nullptr);
    if (!hasSamples)
        return;
    m_reader.replace({}, [this, figures, choice, set, snapshot = m_study.snapshot(),
                          project = m_study.workspace().project()](Context &context) {
        const MutantScores &scores = figures->scores;
        return [this, samples = std::make_shared<const MutantSamples>(readMutantSamples(
                          *project, snapshot, scores.mutants[choice.mutant].mutant, scores.sets[set],
                          scores.settings, context))] { showSamples(samples); };
    });
}

void MutantSpace::showSamples(const std::shared_ptr<const MutantSamples> &samples)
{
    m_samples = samples;
    const ClassColours colours = classColoursOf(m_study.workspace());
    m_gallery->setClassColours(colours);
    m_view->setClassColours(colours);
    m_view->setCloud(samples ? samples->cloud : std::make_shared<const Cloud>());
    m_view->setCentroids(samples ? samples->centroids : std::vector<Centroid>());

    m_view->setCurrentPoint(-1);
    m_view->resetView();
    showKilling();
}

void MutantSpace::showKilling()
{
    const int classIndex = m_study.choice().classIndex;
    m_list->setSamples(m_samples, classIndex);
    PointMask lit(m_samples ? m_samples->points.size() : 0);
    for (const int place : m_list->places())
        lit[place] = 1;
    m_view->setSelectionMask(std::move(lit));
    m_select->setEnabled(m_list->rowCount() > 0);
    m_view->setCaption(!m_samples ? QString()
                       : m_list->rowCount() == 0
                           ? m_samples->projection + '.'
                           : tr("%1. Killing inputs are lit.").arg(m_samples->projection));
    if (!m_samples)
        return m_count->setFullText({});
    const QString count = qs(counted(m_list->rowCount(), "killing input"));
    m_count->setFullText(
        classIndex == noClass
            ? count
            : tr("%1 of class %2").arg(count, qs(m_samples->snapshot->study.className(classIndex))));
}

void MutantSpace::selectKilling()
{
    Workspace &workspace = m_study.workspace();
    std::vector<int> points;
    for (const int place : m_list->places())
        points.push_back(m_samples->points[place]);
    if (!workspace.snapshot())
        return;
    const Mutant &mutant = m_study.figures()->scores.mutants[m_study.choice().mutant].mutant;
    workspace.selection().select(workspace.snapshot()->translate(*m_samples->snapshot, points),
                                 tr("Inputs that kill %1").arg(qs(mutant.title())));
    inspectFirst(workspace);
    emit selectionMade();
}

} // namespace latentlens
