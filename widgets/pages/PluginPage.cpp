#include "widgets/pages/PluginPage.h"

#include "core/verbs/PluginLoader.h"
#include "widgets/pages/AnalysisPage.h"

namespace latentlens {

Page *createPluginPage(Workspace &workspace, const Plugin &plugin, std::vector<Error> &failures)
{
    try {
        if (std::filesystem::exists(plugin.panelFile())) {
            void *create =
                pluginEntry(plugin.panelFile(), "latentlensPanelInterface", "latentlensCreatePage");
            return reinterpret_cast<Page *(*)(Workspace &, const Analysis &)>(create)(workspace,
                                                                                      *plugin.analysis);
        }
    } catch (...) {
        failures.push_back(currentError());
    }
    return new AnalysisPage(workspace, *plugin.analysis);
}

} // namespace latentlens
