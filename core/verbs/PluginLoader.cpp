#include "core/verbs/PluginLoader.h"

#include "core/base/Installation.h"
#include "core/base/System.h"
#include "core/base/Text.h"
#include "core/verbs/Verbs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

constexpr const char *pathVariable = "LATENTLENS_PLUGIN_PATH";
constexpr const char *panelSuffix = ".panel.so";

Error unusable(const fs::path &file, const std::string &cause)
{
    return {Error::Kind::Input, file, cause,
            "Build it again for this LatentLens, or take it out of the folder."};
}

void checkVerb(const Plugin &plugin, const Plugins &others)
{
    const std::string name = plugin.analysis->name();
    if (name.empty() || name.front() == '-' ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
        throw unusable(
            plugin.file,
            fmt::format("The plugin's verb \"{}\" is not a word of small letters, digits and dashes.", name));
    const auto verbOf = [](const Plugin &other) { return other.analysis->name(); };
    if (std::set<std::string>{"open", "latent", "corner-cases", "mutation"}.contains(name) ||
        std::ranges::contains(builtInAnalyses(), name, &Analysis::name) ||
        std::ranges::contains(others.loaded, name, verbOf))
        throw Error(Error::Kind::Input, plugin.file,
                    fmt::format("The plugin's verb \"{}\" is already taken.", name),
                    "Rename the verb, or take the plugin out of the folder.");
    std::set<std::string> flags{"help", "json"};
    for (const Parameter &parameter : plugin.analysis->parameters()) {
        if (!flags.insert(parameter.name).second)
            throw unusable(plugin.file,
                           fmt::format("The plugin's parameter --{} is already taken.", parameter.name));
    }
}

void loadPlugin(const fs::path &file, Plugins &into)
{
    try {
        const auto create = reinterpret_cast<Analysis *(*)()>(
            pluginEntry(file, "latentlensPluginInterface", "latentlensCreateAnalysis"));
        Plugin plugin{file, std::unique_ptr<const Analysis>(create())};
        checkVerb(plugin, into);
        into.loaded.push_back(std::move(plugin));
    } catch (...) {
        const Error error = currentError();
        into.failures.push_back(
            error.file() == file ? error : unusable(file, "The plugin failed to start: " + error.cause()));
    }
}

} // namespace

fs::path Plugin::panelFile() const
{
    return fs::path(file).replace_extension(panelSuffix);
}

void *pluginEntry(const fs::path &file, const char *versionFunction, const char *entryFunction)
{
    const SharedLibrary library(fs::absolute(file), SharedLibrary::Binding::Now);
    if (!library.failure().empty())
        throw unusable(file, fmt::format("The plugin cannot be loaded: {}.", library.failure()));
    const auto version = reinterpret_cast<int (*)()>(library.symbol(versionFunction));
    void *entry = library.symbol(entryFunction);
    if (version && version() != pluginInterfaceVersion)
        throw unusable(
            file,
            fmt::format("The plugin was built for interface version {}, and this LatentLens has version {}.",
                        version(), pluginInterfaceVersion));
    if (!version || !entry)
        throw unusable(file, "This library is not a LatentLens plugin.");
    return entry;
}

Plugins loadPlugins(std::span<const fs::path> folders)
{
    Plugins found;
    std::set<fs::path> seen;
    for (const fs::path &folder : folders) {
        std::error_code error;
        std::set<fs::path> files;
        for (const fs::directory_entry &entry : fs::directory_iterator(folder, error))
            files.insert(entry.path());
        if (error)
            found.failures.emplace_back(Error::Kind::Input, folder,
                                        fmt::format("The plugin folder cannot be read: {}.", error.message()),
                                        fmt::format("Correct {}.", pathVariable));
        for (const fs::path &file : files) {
            if (file.extension() == ".so" && !file.native().ends_with(panelSuffix) &&
                seen.insert(fs::weakly_canonical(file, error)).second)
                loadPlugin(file, found);
        }
    }
    return found;
}

const Plugins &plugins()
{
    static const Plugins all = [] {
        std::vector<fs::path> folders;
        if (const fs::path installed = libraryFolder() / "latentlens-plugins"; fs::exists(installed))
            folders.push_back(installed);
        // A shell would take an empty entry for the current folder, which may be somebody else's project.
        const char *named = std::getenv(pathVariable);
        for (const std::string &folder : split(named ? named : "", ':')) {
            if (!folder.empty())
                folders.emplace_back(folder);
        }
        return loadPlugins(folders);
    }();
    return all;
}

} // namespace latentlens
