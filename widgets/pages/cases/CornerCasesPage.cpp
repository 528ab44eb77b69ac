#include "widgets/pages/cases/CornerCasesPage.h"

#include "widgets/common/EmptyState.h"
#include "widgets/pages/cases/CampaignBar.h"
#include "widgets/pages/cases/LaunchDialog.h"
#include "widgets/pages/cases/ResultTab.h"
#include "widgets/pages/cases/ReviewActions.h"
#include "widgets/pages/cases/ReviewTab.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

#include <QAction>
#include <QPointer>
#include <QTabBar>

namespace latentlens {
namespace {

constexpr int curvesTab = 1;

} // namespace

CornerCasesPage::CornerCasesPage(Workspace &workspace)
    : m_workspace(workspace)
    , m_campaign(workspace)
    , m_list(m_campaign)
    , m_queue(workspace)
    , m_launch(createAction(this, "newCampaign", "play", tr("New fuzz campaign…"), QKeySequence("Ctrl+F")))
    , m_tabs(new QTabBar)
    , m_stack(new QStackedWidget)
    , m_empty(new EmptyState)
    , m_review(new ReviewTab(workspace, m_campaign, m_list))
    , m_runActions{m_launch}
{
    auto *waiting = new Panel;
    waiting->column()->addWidget(m_empty);
    m_stack->addWidget(waiting);
    m_tabs->setObjectName("campaignTabs");
    m_tabs->setAccessibleName(tr("Views of the campaign"));
    m_tabs->setUsesScrollButtons(false);
    addTab(tr("Cases"), m_review);
    addTab(tr("Curves"), new CurvesTab(workspace, m_campaign));
    addVerbTab(tr("Validity"), "validate", tr("Check the validity…"),
               tr("Marks the cases that are too unlike their originals, or the training images."));
    addVerbTab(tr("Replay"), "replay", tr("Replay the cases…"),
               tr("Rebuilds the cases from their recipes, and runs them on this or another model."));
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_bar = new CampaignBar(workspace, m_campaign, m_queue, m_tabs, m_launch));
    layout->addWidget(m_stack, 1);

    connect(m_launch, &QAction::triggered, this, &CornerCasesPage::openLaunchDialog);
    connect(m_empty, &EmptyState::stepRequested, m_launch, &QAction::trigger);
    connect(m_tabs, &QTabBar::currentChanged, this, &CornerCasesPage::showState);
    connect(&m_campaign, &OpenCampaign::casesChanged, this, &CornerCasesPage::showState);
    connect(&workspace, &Workspace::snapshotChanged, this, &CornerCasesPage::showState);
    connect(&workspace, &Workspace::folderChanged, this, [this] { m_tabs->setCurrentIndex(0); });
    connect(&m_queue, &CampaignQueue::changed, this, &CornerCasesPage::showState);
    connect(&m_review->reviewActions(), &ReviewActions::cloudRequested, this,
            [this] { emit pageRequested("latent"); });
    connect(&m_queue, &CampaignQueue::aboutToStart, this, [this](const Arguments &arguments, bool hasWaited) {
        // A campaign from the queue must not take the page from under a reviewer's hands.
        if (arguments.flag("resume") || arguments.flag("more") || (hasWaited && m_review->isVisible()))
            return;
        m_campaign.followNext();
        if (!hasWaited)
            m_tabs->setCurrentIndex(curvesTab);
    });
    showState();
}

CornerCasesPage::~CornerCasesPage()
{
    // They refer to the members, so they go first.
    m_campaign.blockSignals(true);
    m_list.blockSignals(true);
    delete m_bar;
    delete m_stack;
}

void CornerCasesPage::addTab(const QString &title, QWidget *content)
{
    if (auto *tab = qobject_cast<ResultTab *>(content))
        m_resultTabs << tab;
    m_stack->addWidget(content);
    m_tabs->addTab(title);
}

void CornerCasesPage::addVerbTab(const QString &title, const QString &verb, const QString &command,
                                 const QString &purpose)
{
    auto *tab = new CampaignVerbTab(m_workspace, m_campaign, verb, command, purpose);
    connect(tab, &CampaignVerbTab::started, this, [this, index = m_tabs->count()] {
        m_tabs->setCurrentIndex(index);
        emit pageRequested(objectName());
    });
    addTab(title, tab);
    m_runActions << tab->runAction();
}

void CornerCasesPage::openLaunchDialog()
{
    Arguments start = m_lastLaunch;
    start.merge(m_workspace.commonArguments());
    auto *dialog = new LaunchDialog(m_workspace, start, window());
    connect(dialog, &AnalysisDialog::runRequested, this, [this, dialog](const Arguments &arguments) {
        m_lastLaunch = arguments;
        dialog->saveSeeds([page = QPointer(this), arguments, folder = m_workspace.folder()] {
            if (page && page->m_workspace.folder() == folder)
                page->m_queue.add(arguments);
        });
    });
    dialog->open();
}

QString CornerCasesPage::obstacle() const
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    if (!snapshot || (snapshot->isPartial && !m_queue.isRunning()))
        return tr(
            "A campaign changes images a little until the model gets them wrong.\nIt needs an open project "
            "with a model and a finished data set.");
    if (snapshot->study.model.empty() || snapshot->study.training().predictions.empty())
        return tr(
            "A campaign needs a classifier and images, and this project has only vectors or no predictions.");
    return {};
}

void CornerCasesPage::showState()
{
    const bool hasCampaign = m_campaign.data() != nullptr;
    m_launch->setEnabled(obstacle().isEmpty());
    m_tabs->setVisible(hasCampaign);
    m_stack->setCurrentIndex(hasCampaign ? m_tabs->currentIndex() + 1 : 0);
    if (m_campaign.problem())
        m_empty->setMessage(qs(m_campaign.problem()->what()));
    else if (m_queue.isRunning())
        m_empty->setMessage(tr("The campaign is starting. The bar below shows the progress."));
    else if (!m_launch->isEnabled())
        m_empty->setMessage(obstacle());
    else
        m_empty->setMessage(
            tr("A campaign changes images a little until the model gets them wrong.\nIts corner "
               "cases will appear here, grouped for review."),
            tr("New campaign…"));
}

void CornerCasesPage::showEvent(QShowEvent *)
{
    m_campaign.setWatched(true);
}

void CornerCasesPage::hideEvent(QHideEvent *)
{
    m_campaign.setWatched(false);
}

QList<QAction *> CornerCasesPage::exportActions() const
{
    return m_review->reviewActions().exportActions();
}

QList<QAction *> CornerCasesPage::editActions() const
{
    return m_review->reviewActions().editActions();
}

QList<QAction *> CornerCasesPage::viewActions() const
{
    return m_review->reviewActions().viewActions();
}

QList<QAction *> CornerCasesPage::runActions() const
{
    return m_runActions;
}

bool CornerCasesPage::isSettled() const
{
    return !m_campaign.isBusy() && !m_review->isBusy() &&
           std::ranges::none_of(m_resultTabs, &ResultTab::isBusy);
}

} // namespace latentlens
