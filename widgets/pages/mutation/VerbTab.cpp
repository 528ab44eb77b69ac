#include "widgets/pages/mutation/VerbTab.h"

#include "core/base/Installation.h"
#include "widgets/pages/mutation/SweepDialog.h"
#include "widgets/state/Workspace.h"

namespace latentlens {
namespace {

/// The study's own images, and a model file that does not exist yet.
Arguments trainingOn(const Study &study)
{
    if (study.model.empty())
        return {};
    Arguments arguments;
    for (const StudySet &set : study.sets) {
        if (set.name == trainingSetName || set.name == "test")
            arguments.set(set.name, set.path);
    }
    std::error_code ignored;
    for (int number = 1; number == 1 || std::filesystem::exists(arguments.text("out"), ignored); ++number)
        arguments.set("out", userDataFolder() / "models" / ("model-" + std::to_string(number) + ".pt"));
    return arguments;
}

} // namespace

VerbTab::VerbTab(Workspace &workspace, const Analysis &analysis)
    : AnalysisPage(workspace, analysis)
    , m_verb(analysis)
{
    setObjectName(QString::fromStdString(analysis.name() + "Tab"));
}

void VerbTab::openDialog()
{
    Arguments arguments = startArguments();
    AnalysisDialog *dialog = nullptr;
    if (m_verb.name() == "mutate") {
        arguments.remove("resume");
        arguments.remove("cancel");
        if (!arguments.has("operators") && !arguments.has("mutants"))
            arguments.set("operators", "weights");
        dialog = new SweepDialog(arguments, window());
    } else {
        if (m_verb.name() == "train" && !arguments.has("train") && workspace().snapshot())
            arguments.merge(trainingOn(workspace().snapshot()->study));
        Parameters shown = m_verb.parameters();
        std::erase_if(shown, [](const Parameter &parameter) { return parameter.name == "example"; });
        dialog = new AnalysisDialog(m_verb, shown, arguments, window());
    }
    connect(dialog, &AnalysisDialog::runRequested, this, &VerbTab::start);
    dialog->open();
}

} // namespace latentlens
