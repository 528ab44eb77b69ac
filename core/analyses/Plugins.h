#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Error.h"

#include <span>

namespace latentlens {

/// Raised whenever a plugin built against the headers before would no longer work.
inline constexpr int pluginInterfaceVersion = 2;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
/// Makes a library a plugin. Write it once, outside any namespace, with the name of the Analysis class.
#define LATENTLENS_PLUGIN(AnalysisClass)                                                                     \
    extern "C" [[gnu::visibility("default")]] int latentlensPluginInterface()                                \
    {                                                                                                        \
        return latentlens::pluginInterfaceVersion;                                                           \
    }                                                                                                        \
    extern "C" [[gnu::visibility("default")]] latentlens::Analysis *latentlensCreateAnalysis()               \
    {                                                                                                        \
        return new AnalysisClass;                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

struct Plugin
{
    std::filesystem::path file;
    std::unique_ptr<const Analysis> analysis;

    /// Where its own page would be: NAME.panel.so beside NAME.so.
    std::filesystem::path panelFile() const;
};

struct Plugins
{
    std::vector<Plugin> loaded;
    std::vector<Error> failures;
};

/// From the installation and from the folders in LATENTLENS_PLUGIN_PATH, loaded on first use.
const Plugins &plugins();
Plugins loadPlugins(std::span<const std::filesystem::path> folders);

/// Opens a library for good, checks the version that its first function gives, and returns its second
/// function.
void *pluginEntry(const std::filesystem::path &file, const char *versionFunction, const char *entryFunction);

} // namespace latentlens
