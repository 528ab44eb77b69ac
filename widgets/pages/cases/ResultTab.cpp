#include "widgets/pages/cases/ResultTab.h"

#include "core/base/Json.h"
#include "core/fuzzing/campaigns/CampaignResult.h"
#include "core/verbs/Verbs.h"
#include "widgets/common/Controls.h"
#include "widgets/common/EmptyState.h"
#include "widgets/common/Theme.h"
#include "widgets/pages/AnalysisDialog.h"
#include "widgets/pages/ResultView.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

#include <QAction>
#include <QComboBox>
#include <QDateTime>
#include <QPushButton>

namespace latentlens {
namespace {

/// A run that names no set took all that there were, and lists them among its inputs.
/// A result of format 1 knows a campaign only by its name.
bool speaksOf(const KeptResult &kept, const Campaign &campaign)
{
    const Json inputs = Json::parse(kept.run.record).at("inputs");
    for (const auto &input : inputs.items()) {
        if (input.key().starts_with("campaign "))
            return inputs.contains(campaign.asInput().first);
    }
    return inputs.contains("set " + campaign.name) ||
           std::ranges::contains(kept.arguments.texts("set"), campaign.name);
}

} // namespace

ResultTab::ResultTab(Workspace &workspace, OpenCampaign &campaign)
    : m_workspace(workspace)
    , m_campaign(campaign)
    , m_stack(new QStackedWidget)
    , m_empty(new EmptyState)
    , m_view(new ResultView)
{
    auto *waiting = new Panel;
    waiting->column()->addWidget(m_empty);
    m_stack->addWidget(waiting);
    m_stack->addWidget(m_view);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_stack, 1);

    connect(&campaign, &OpenCampaign::casesChanged, this, [this](const auto &before) {
        if (!before) {
            m_reader.abandon();
            showResult(nullptr);
        }
        refresh();
    });
    connect(&m_reader, &JobChannel::failed, &workspace, &Workspace::failed);
}

void ResultTab::refresh()
{
    if (isVisible() && m_campaign.data())
        read();
}

void ResultTab::showResult(const ResultPointer &result)
{
    m_result = result;
    m_view->setResult(result ? *result : Result());
    m_stack->setCurrentIndex(result ? 1 : 0);
}

void ResultTab::showEvent(QShowEvent *)
{
    refresh();
}

CurvesTab::CurvesTab(Workspace &workspace, OpenCampaign &campaign)
    : ResultTab(workspace, campaign)
{
    setObjectName("curvesTab");
    emptyState().setMessage(tr("The curves of coverage, failures and LSCD will appear here."));
    connect(&workspace.jobs(), &JobChannel::shown, this,
            [this](const QString &verb, const ResultPointer &soFar) {
                if (verb == "fuzz" && isVisible() && isLive())
                    showResult(soFar);
            });
}

bool CurvesTab::isLive() const
{
    return campaign().isRunning() && workspace().jobs().unfinished("fuzz") > 0;
}

void CurvesTab::read()
{
    if (!result() || !isLive() || workspace().jobs().isPaused())
        showResult(std::make_shared<const Result>(campaignResult(campaign().data()->campaign)));
}

CampaignVerbTab::CampaignVerbTab(Workspace &workspace, OpenCampaign &campaign, const QString &verb,
                                 const QString &command, const QString &purpose)
    : ResultTab(workspace, campaign)
    , m_verb(verb)
    , m_purpose(purpose)
    , m_runAction(createAction(this, "run-" + verb, {}, command))
    , m_history(new QComboBox)
{
    setObjectName(verb + "Tab");
    auto *summary = new ElidedLabel("muted");
    summary->setFullText(purpose);
    m_history->setAccessibleName(tr("Results kept in the project"));
    m_history->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto *run = new QPushButton(command);
    auto *header = new Panel;
    m_header = header;
    header->setObjectName("verbHeader");
    header->column()->addLayout(row({summary, m_history, run}, Theme::grid));
    static_cast<QBoxLayout *>(layout())->insertWidget(0, header);

    connect(run, &QPushButton::clicked, m_runAction, &QAction::trigger);
    connect(&emptyState(), &EmptyState::stepRequested, m_runAction, &QAction::trigger);
    connect(m_runAction, &QAction::triggered, this, &CampaignVerbTab::openDialog);
    connect(m_history, &QComboBox::activated, this, &CampaignVerbTab::readKept);
    connect(&campaign, &OpenCampaign::casesChanged, this, &CampaignVerbTab::showState);
    connect(&workspace.jobs(), &JobChannel::shown, this,
            [this](const QString &shownVerb, const ResultPointer &soFar) {
                if (shownVerb == m_verb && isLive())
                    showResult(soFar);
            });
    connect(&workspace.jobs(), &JobChannel::verbChanged, this, [this](const QString &changedVerb) {
        if (changedVerb != m_verb)
            return;
        // The figures of a run that failed or was cancelled must not pass for a result.
        reader().abandon();
        showResult(nullptr);
        listKept({});
        refresh();
    });
    showState();
}

bool CampaignVerbTab::isLive() const
{
    return workspace().jobs().unfinished(m_verb) > 0 && campaign().data() &&
           m_lastArguments.text("set") == campaign().data()->campaign.name;
}

void CampaignVerbTab::openDialog()
{
    const Analysis &analysis = findAnalysis(m_verb.toStdString());
    const std::string name = campaign().data()->campaign.name;
    Parameters shown = analysis.parameters();
    std::erase_if(shown, [](const Parameter &parameter) {
        return parameter.name == "project" || parameter.name == "set" || parameter.name == "example";
    });
    Arguments start = m_lastArguments;
    start.merge(workspace().commonArguments());
    start.set("set", name);
    auto *dialog = new AnalysisDialog(analysis, shown, start, window());
    dialog->setWindowTitle(QString("%1: %2").arg(dialog->windowTitle(), qs(name)));
    connect(dialog, &AnalysisDialog::runRequested, this, [this, &analysis](const Arguments &arguments) {
        m_lastArguments = arguments;
        workspace().run(analysis, arguments);
        emit started();
    });
    dialog->open();
}

void CampaignVerbTab::read()
{
    if (isLive())
        return;
    reader().submit({}, [this, project = workspace().project(), verb = m_verb.toStdString(),
                         shown = campaign().data()->campaign](Context &) {
        std::vector kept = keptResults(*project, verb);
        std::erase_if(kept, [&](const KeptResult &each) { return !speaksOf(each, shown); });
        return [this, kept] {
            const auto folderOf = [](const KeptResult &each) { return each.run.folder; };
            if (result() && std::ranges::equal(kept, m_kept, {}, folderOf, folderOf))
                return;
            listKept(kept);
            readKept(0);
        };
    });
}

void CampaignVerbTab::listKept(const std::vector<KeptResult> &kept)
{
    m_kept = kept;
    m_history->clear();
    for (const KeptResult &each : m_kept) {
        const QDateTime time = QDateTime::fromString(qs(each.run.finished), Qt::ISODate).toLocalTime();
        const QString model = pathText(std::filesystem::path(each.arguments.text("model")).filename());
        m_history->addItem((time.toString("yyyy-MM-dd hh:mm:ss ") + model).trimmed());
        m_history->setItemData(m_history->count() - 1, plainToolTip(qs(each.command)), Qt::ToolTipRole);
    }
    showState();
}

void CampaignVerbTab::readKept(int index)
{
    if (index >= std::ssize(m_kept))
        return;
    reader().submit({}, [this, kept = m_kept[index]](Context &) {
        return [this, stored = std::make_shared<const Result>(kept.read())] { showResult(stored); };
    });
}

void CampaignVerbTab::showState()
{
    const bool hasCases = campaign().data() && !campaign().data()->cases.empty();
    m_runAction->setEnabled(hasCases);
    m_header->setVisible(!m_kept.empty());
    if (isLive())
        emptyState().setMessage(tr("The result will appear here. The bar below shows the progress."));
    else
        emptyState().setMessage(m_purpose, hasCases ? m_runAction->text() : QString());
}

} // namespace latentlens
