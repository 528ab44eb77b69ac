#pragma once

#include "core/analyses/Plugins.h"

namespace latentlens {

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
