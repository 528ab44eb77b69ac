#include "widgets/pages/cases/LaunchDialog.h"

#include "core/base/Text.h"
#include "core/data/transforms/Transformations.h"
#include "core/verbs/Verbs.h"
#include "widgets/common/ParameterForm.h"
#include "widgets/pages/cases/SeedChooser.h"
#include "widgets/pages/cases/TransformationChooser.h"
#include "widgets/state/Workspace.h"

#include <QLineEdit>
#include <QPushButton>
#include <QScreen>

namespace latentlens {
namespace {

constexpr std::array ownNames{"set", "class", "selection", "transformations", "resume"};

Parameters formParameters()
{
    Parameters shown = findAnalysis("fuzz").parameters();
    std::erase_if(shown, [](const Parameter &parameter) {
        return parameter.name == "project" || std::ranges::contains(ownNames, parameter.name);
    });
    // What decides most runs stands on the first tab.
    for (Parameter &parameter : shown) {
        const bool isFirst =
            parameter.group == "Budget" || parameter.name == "name" || parameter.name == "criterion";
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
    : AnalysisDialog(findAnalysis("fuzz"), formParameters(), withoutOwn(start), parent)
    , m_workspace(workspace)
    , m_seeds(new SeedChooser(workspace))
    , m_transformations(new TransformationChooser(m_seeds->snapshot()))
{
    setWindowTitle(tr("New campaign"));
    runButton().setText(workspace.jobs().unfinished("fuzz") > 0 ? tr("Add to the queue") : tr("Start"));
    static_cast<QBoxLayout *>(form().parentWidget()->layout())->insertWidget(0, m_seeds, 1);
    form().setPlaceholder("name", tr("fuzz-1, fuzz-2 and so on"));
    for (const auto &[name, hint] : {std::pair("iterations", tr("15,000 if no limit is given")),
                                     {"seconds", tr("no limit")},
                                     {"cases", tr("no limit")},
                                     {"plateau", tr("iterations without new coverage")}})
        form().setPlaceholder(name, hint);
    addBesideForm(m_transformations);
    resize(QSize(980, 700).boundedTo(screen()->availableSize()));
    if (start.has("transformations"))
        m_transformations->choose(start.choices("transformations"));

    connect(m_seeds, &SeedChooser::changed, this, [this] {
        m_transformations->setSeeds(m_seeds->seeds());
        check();
    });
    connect(m_transformations, &TransformationChooser::changed, this, &LaunchDialog::check);
    connect(&form(), &ParameterForm::changed, this, &LaunchDialog::check);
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
    return m_transformations->isBusy();
}

void LaunchDialog::check()
{
    const std::int64_t severity =
        parseInteger(form().arguments().text("max-severity")).value_or(highestSeverity);
    m_transformations->setHighestSeverity(int(std::clamp<std::int64_t>(severity, 1, highestSeverity)));
    const QString lack = m_seeds->seeds().empty()              ? tr("There is no seed.")
                         : m_transformations->chosen().empty() ? tr("Tick at least one transformation.")
                                                               : QString();
    runButton().setEnabled(lack.isEmpty());
    runButton().setToolTip(lack);
}

} // namespace latentlens
