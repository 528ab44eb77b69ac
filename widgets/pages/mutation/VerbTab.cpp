#include "widgets/pages/mutation/VerbTab.h"

#include "widgets/pages/mutation/SweepDialog.h"
#include "widgets/state/Workspace.h"

namespace latentlens {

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
        dialog = new SweepDialog(arguments, window());
    } else {
        Parameters shown = m_verb.parameters();
        std::erase_if(shown, [](const Parameter &parameter) { return parameter.name == "example"; });
        dialog = new AnalysisDialog(m_verb, shown, arguments, window());
    }
    connect(dialog, &AnalysisDialog::runRequested, this, &VerbTab::start);
    dialog->open();
}

} // namespace latentlens
