#include "widgets/pages/cases/CampaignBar.h"

#include "core/base/Text.h"
#include "core/store/CampaignEdits.h"
#include "core/verbs/Verbs.h"
#include "widgets/common/Icons.h"
#include "widgets/pages/cases/CampaignQueue.h"
#include "widgets/pages/cases/OpenCampaign.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

#include <QAction>
#include <QComboBox>
#include <QInputDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

namespace latentlens {
namespace {

QPushButton *namedButton(const char *name, const QString &icon, const QString &text, const QString &toolTip)
{
    auto *button = new QPushButton(themedIcon(icon), text);
    button->setObjectName(name);
    button->setToolTip(toolTip);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

} // namespace

CampaignBar::CampaignBar(Workspace &workspace, OpenCampaign &campaign, CampaignQueue &queue, QWidget *tabs,
                         QAction *launch)
    : m_workspace(workspace)
    , m_campaign(campaign)
    , m_queue(queue)
    , m_choice(new QComboBox)
    , m_state(new ElidedLabel("muted"))
    , m_pause(namedButton("pauseCampaign", "pause", tr("Pause"), {}))
    , m_stop(namedButton("stopCampaign", "stop", tr("Stop"), tr("Keeps its finds. It can be resumed later.")))
    , m_resume(namedButton("resumeCampaign", "play", tr("Resume"),
                           tr("Goes on where it stopped, to the same result")))
    , m_more(namedButton("lengthenCampaign", "play", tr("More"),
                         tr("Goes on for two minutes, or 15,000 iterations")))
    , m_edit(namedButton("editCampaign", {}, tr("Edit"), tr("Rename or delete this campaign")))
    , m_waiting(namedButton("waitingCampaigns", {}, {}, {}))
{
    m_choice->setObjectName("campaign");
    m_choice->setAccessibleName(tr("Campaign"));
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_choice->setFixedWidth(243);
    m_choice->setPlaceholderText(tr("No campaign yet"));
    m_state->setObjectName("campaignState");
    m_waiting->setMenu(new QMenu(m_waiting));
    m_waiting->setStyleSheet("padding-right: 20px");
    m_edit->setMenu(new QMenu(m_edit));
    m_edit->setStyleSheet("padding-right: 20px");
    m_edit->menu()->addAction(tr("Rename…"), this, &CampaignBar::rename)->setObjectName("renameCampaign");
    m_edit->menu()->addAction(tr("Delete…"), this, &CampaignBar::remove)->setObjectName("deleteCampaign");
    QPushButton *start = namedButton("launchCampaign", {}, tr("New campaign…"), {});
    start->setProperty("primary", true);
    column()->addLayout(row(
        {m_choice, tabs, m_state, m_waiting, m_pause, m_stop, m_resume, m_more, m_edit, start}, Theme::grid));

    connect(start, &QPushButton::clicked, launch, &QAction::trigger);
    connect(launch, &QAction::enabledChanged, start, &QWidget::setEnabled);
    start->setEnabled(launch->isEnabled());
    connect(m_choice, &QComboBox::activated, this,
            [this](int index) { m_campaign.choose(m_choice->itemData(index).toLongLong()); });
    connect(m_pause, &QPushButton::clicked, this, [this] {
        m_workspace.jobs().setPaused(!m_workspace.jobs().isPaused());
        showState();
    });
    connect(m_stop, &QPushButton::clicked, this, [this] { m_workspace.jobs().cancel(); });
    connect(m_resume, &QPushButton::clicked, this, [this] { goOn("resume"); });
    connect(m_more, &QPushButton::clicked, this, [this] { goOn("more"); });
    connect(m_waiting->menu(), &QMenu::aboutToShow, this, &CampaignBar::listWaiting);
    connect(&campaign, &OpenCampaign::casesChanged, this, &CampaignBar::listCampaigns);
    connect(&queue, &CampaignQueue::changed, this, &CampaignBar::showState);
    // The status bar pauses too, and the queue does not tell.
    auto *timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, [this] {
        if (isVisible() && m_queue.isRunning())
            showState();
    });
    timer->start(200);
    showState();
}

void CampaignBar::goOn(const char *flag)
{
    Arguments arguments = m_workspace.commonArguments();
    arguments.merge({{"name", m_campaign.data()->campaign.name}, {flag, "true"}});
    m_queue.add(arguments);
}

void CampaignBar::edit(const Campaign &campaign, Arguments change)
{
    change.merge(m_workspace.commonArguments());
    change.set("set", campaign.name);
    m_workspace.run(findAnalysis("campaigns"), change);
}

void CampaignBar::rename()
{
    const Campaign campaign = m_campaign.data()->campaign;
    const QString name = QInputDialog::getText(this, tr("Rename the campaign"), tr("Name:"),
                                               QLineEdit::Normal, qs(campaign.name))
                             .trimmed();
    if (!name.isEmpty())
        edit(campaign, {{"rename", name.toStdString()}});
}

void CampaignBar::remove()
{
    const Campaign campaign = m_campaign.data()->campaign;
    const std::string work = describeReviewWork(*m_workspace.project(), campaign);
    QMessageBox box(work.empty() ? QMessageBox::Question : QMessageBox::Warning, tr("Delete the campaign"),
                    tr("Delete \"%1\" with its %2? This cannot be undone.")
                        .arg(qs(campaign.name),
                             qs(counted(campaign.caseCount, "case") + (work.empty() ? "" : ", and " + work))),
                    QMessageBox::Cancel, this);
    box.setTextFormat(Qt::PlainText);
    const QPushButton *confirm = box.addButton(tr("Delete"), QMessageBox::DestructiveRole);
    box.setDefaultButton(QMessageBox::Cancel);
    box.exec();
    // Verdicts that have come meanwhile were not agreed to.
    if (box.clickedButton() == confirm)
        edit(campaign, {{"delete", "true"}, {"force", work.empty() ? "false" : "true"}});
}

void CampaignBar::listCampaigns()
{
    const std::vector<Campaign> &all = m_campaign.campaigns();
    // In place, since the list may be open while a campaign runs.
    while (m_choice->count() > std::ssize(all))
        m_choice->removeItem(m_choice->count() - 1);
    for (int index = 0; index < std::ssize(all); ++index) {
        if (index == m_choice->count())
            m_choice->addItem({});
        m_choice->setItemText(index, QString("%1 (%2)").arg(qs(all[index].name), qs(all[index].criterion)));
        m_choice->setItemData(index, qlonglong(all[index].id));
    }
    m_choice->setCurrentIndex(
        m_campaign.data() ? m_choice->findData(qlonglong(m_campaign.data()->campaign.id)) : -1);
    showState();
}

void CampaignBar::listWaiting()
{
    QMenu *menu = m_waiting->menu();
    menu->clear();
    for (const Arguments &arguments : m_queue.waiting()) {
        Arguments shown = arguments;
        shown.remove("project");
        const QString flags = qs(shown.asFlags(findAnalysis("fuzz").parameters()));
        menu->addAction(
            themedIcon("close"),
            tr("Drop: fuzz %1").arg(plainCaption(fontMetrics().elidedText(flags, Qt::ElideRight, 600))), this,
            [this, arguments] { m_queue.remove(arguments); });
    }
}

QString CampaignBar::stateText() const
{
    if (!m_campaign.data())
        return m_queue.isRunning() ? tr("Starting") : QString();
    const Campaign &campaign = m_campaign.data()->campaign;
    const bool isPaused = m_queue.isRunning() && m_workspace.jobs().isPaused();
    const QString state = campaign.isFinished       ? tr("Finished")
                          : !m_campaign.isRunning() ? tr("Stopped")
                          : isPaused                ? tr("Paused")
                                                    : tr("Running");
    return tr("%1: %2 from %3")
        .arg(state, qs(counted(campaign.caseCount, "case")), qs(counted(campaign.candidates, "model call")));
}

void CampaignBar::showState()
{
    const bool isPaused = m_workspace.jobs().isPaused();
    const std::shared_ptr<const CampaignCases> &shown = m_campaign.data();
    m_state->setFullText(stateText());
    m_pause->setVisible(m_queue.isRunning());
    m_pause->setText(isPaused ? tr("Resume") : tr("Pause"));
    m_pause->setIcon(themedIcon(isPaused ? "play" : "pause"));
    m_stop->setVisible(m_queue.isRunning());
    const bool isAtRest = shown && !m_campaign.isRunning() && !m_queue.isRunning();
    m_resume->setVisible(isAtRest && !shown->campaign.isFinished);
    m_more->setVisible(isAtRest && shown->campaign.isFinished);
    m_edit->setVisible(isAtRest);
    m_waiting->setVisible(!m_queue.waiting().empty());
    m_waiting->setText(tr("%1 waiting").arg(m_queue.waiting().size()));
}

} // namespace latentlens
