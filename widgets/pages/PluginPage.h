#pragma once

#include "core/analyses/Plugins.h"
#include "widgets/pages/Page.h"

namespace latentlens {

class Workspace;
struct Plugin;

/// Makes a library a plugin's panel. The class is a Page made from the Workspace and the plugin's Analysis.
#define LATENTLENS_PANEL(PageClass)                                                                          \
    extern "C" [[gnu::visibility("default")]] int latentlensPanelInterface()                                 \
    {                                                                                                        \
        return latentlens::pluginInterfaceVersion;                                                           \
    }                                                                                                        \
    extern "C" [[gnu::visibility("default")]] latentlens::Page *latentlensCreatePage(                        \
        latentlens::Workspace &workspace, const latentlens::Analysis &analysis)                              \
    {                                                                                                        \
        return new PageClass(workspace, analysis);                                                           \
    }

/// The plugin's own page, or the default one. A panel that fails is added to the failures.
Page *createPluginPage(Workspace &workspace, const Plugin &plugin, std::vector<Error> &failures);

} // namespace latentlens
