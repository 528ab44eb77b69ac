#include "widgets/pages/cases/LaunchDialog.h"

#include "core/base/Text.h"
#include "core/data/transforms/Scenes.h"
#include "core/fuzzing/campaigns/Forecast.h"
#include "core/fuzzing/campaigns/FuzzArguments.h"
#include "core/verbs/Verbs.h"
#include "widgets/common/ParameterForm.h"
#include "widgets/pages/cases/SeedChooser.h"
#include "widgets/pages/cases/TransformationChooser.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

#include <QLineEdit>
#include <QPushButton>
#include <QScreen>

namespace latentlens {
namespace {

constexpr std::array ownNames{"set",    "class", "selection", "problem", "transformations",
                              "resume", "more",  "dry-run"};

Parameters formParameters(const Study &study)
{
    Parameters shown = findAnalysis("fuzz").parameters();
    std::erase_if(shown, [](const Parameter &parameter) {
        return parameter.name == "project" || std::ranges::contains(ownNames, parameter.name);
    });
    // What decides most runs stands on the first tab.
    for (Parameter &parameter : shown) {
        constexpr std::array first{"name", "scene", "criterion", "seconds", "calls", "iterations"};
        const bool isFirst = std::ranges::contains(first, parameter.name);
        if (parameter.name == "scene")
            parameter.defaultValue = usualScene(study.preprocessing);
        parameter.group = isFirst ? "Campaign" : "More";
    }
    std::ranges::stable_partition(shown,
                                  [](const Parameter &parameter) { return parameter.group == "Campaign"; });
    return shown;
}

Arguments withoutOwn(Arguments arguments)
{
    for (const char *name : ownNames)
        arguments.remove(name);
    arguments.remove("name");
    return arguments;
}

} // namespace

LaunchDialog::LaunchDialog(Workspace &workspace, const Arguments &start, QWidget *parent)
    : AnalysisDialog(findAnalysis("fuzz"), formParameters(workspace.snapshot()->study), withoutOwn(start),
                     parent)
    , m_workspace(workspace)
    , m_seeds(new SeedChooser(workspace))
    , m_transformations(new TransformationChooser(m_seeds->snapshot()))
    , m_time(wrappingLabel())
{
    setWindowTitle(tr("New campaign"));
    runButton().setText(workspace.jobs().unfinished("fuzz") > 0 ? tr("Add to the queue") : tr("Start"));
    static_cast<QBoxLayout *>(form().parentWidget()->layout())->insertWidget(0, m_seeds, 1);
    form().parentWidget()->layout()->addWidget(m_time);
    m_time->setObjectName("likelyTime");
    form().setPlaceholder("name", tr("fuzz-1, fuzz-2 and so on"));
    for (const auto &[name, hint] : {std::pair("seconds", tr("120 if no limit is given")),
                                     {"iterations", tr("15,000 if no limit is given")},
                                     {"calls", tr("no limit")},
                                     {"min-fidelity", tr("the scene's")},
                                     {"cases", tr("no limit")},
                                     {"plateau", tr("iterations without new coverage")}})
        form().setPlaceholder(name, hint);
    addBesideForm(m_transformations);
    resize(QSize(980, 700).boundedTo(screen()->availableSize()));
    followScene();
    if (start.has("transformations"))
        m_transformations->choose(start.choices("transformations"));

    connect(m_seeds, &SeedChooser::changed, this, [this] {
        m_transformations->setSeeds(m_seeds->seeds());
        check();
    });
    connect(m_transformations, &TransformationChooser::changed, this, &LaunchDialog::check);
    connect(&form(), &ParameterForm::changed, this, [this] {
        followScene();
        check();
    });
    connect(&m_timer, &JobChannel::failed, this,
            [this](const Error &error) { m_time->setText(qs(error.cause())); });
    // The command names the selection, so the project must hold it.
    connect(this, &AnalysisDialog::commandCopied, this, [this] { saveSeeds({}); });
    m_transformations->setSeeds(m_seeds->seeds());
    check();
}

Arguments LaunchDialog::arguments() const
{
    Arguments arguments = AnalysisDialog::arguments();
    arguments.merge(m_seeds->arguments());
    arguments.set("transformations", m_transformations->chosen());
    return arguments;
}

void LaunchDialog::saveSeeds(const std::function<void()> &then) const
{
    m_workspace.marks().writer().submit(
        tr("Saving the selection"),
        [project = m_workspace.project(), mark = m_seeds->markToSave(), then](Context &) {
            if (project && mark)
                project->changeMark(mark->first, mark->second, {});
            return then;
        });
}

bool LaunchDialog::isPreviewing() const
{
    return m_transformations->isBusy() || m_timer.isBusy();
}

void LaunchDialog::followScene()
{
    const Arguments typed = form().arguments();
    const std::string scene =
        typed.has("scene") ? typed.text("scene") : usualScene(m_seeds->snapshot()->study.preprocessing);
    if (std::exchange(m_scene, scene) == scene)
        return;
    m_transformations->choose(transformationsOfScene(scene));
}

void LaunchDialog::showLikelyTime()
{
    const SnapshotPointer snapshot = m_seeds->snapshot();
    if (std::isnan(m_callsPerSecond)) {
        if (m_timer.isBusy())
            return;
        m_time->setText(tr("Timing the model…"));
        m_timer.replace({}, [this, snapshot, device = m_workspace.device()](Context &context) {
            return [this, pace = measureCallsPerSecond(snapshot->study, device, context)] {
                m_callsPerSecond = pace;
                showLikelyTime();
            };
        });
        return;
    }
    try {
        const Campaign campaign =
            newCampaign(arguments().checked(findAnalysis("fuzz").parameters()), snapshot->study);
        m_time->setText(tr("Likely time: %1, at %2 model calls a second.")
                            .arg(qs(lowerCase(describeLikelyTime(likelySeconds(campaign, m_callsPerSecond)))),
                                 qs(grouped(std::llround(m_callsPerSecond)))));
    } catch (const Error &error) {
        m_time->setText(qs(error.cause()));
    }
}

void LaunchDialog::check()
{
    const std::int64_t severity =
        parseInteger(form().arguments().text("max-severity")).value_or(highestSeverity);
    m_transformations->setLimits(
        int(std::clamp<std::int64_t>(severity, 1, highestSeverity)),
        parseNumber(form().arguments().text("min-fidelity")).value_or(fidelityOfScene(m_scene)));
    showLikelyTime();
    const QString lack = m_seeds->seeds().empty()              ? tr("There is no seed.")
                         : m_transformations->chosen().empty() ? tr("Tick at least one transformation.")
                                                               : QString();
    runButton().setEnabled(lack.isEmpty());
    runButton().setToolTip(lack);
}

} // namespace latentlens
