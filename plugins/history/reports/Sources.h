#pragma once

#include "core/base/Progress.h"

#include <filesystem>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace latentlens::history {

/// The source files of one version, in a folder or in a git revision.
class Sources
{
public:
    virtual ~Sources() = default;

    /// For messages.
    virtual std::string place() const = 0;
    virtual std::string read(const std::string &path) const = 0;

    /// The paths that a report may mean by a name. Reports know packages or the tool's own folder, not the
    /// project's layout, so these are the paths whose endings agree with the name the furthest.
    std::vector<std::string> candidates(const std::string &name) const;
    /// Whether some path ends with the whole name.
    bool holds(const std::string &name) const;

protected:
    void add(const std::string &path);

private:
    std::unordered_map<std::string, std::vector<std::string>> m_pathsByFileName;
};

std::shared_ptr<Sources> folderSources(const std::filesystem::path &folder, Progress &progress);
std::shared_ptr<Sources> gitSources(const std::filesystem::path &repository, const std::string &revision);

} // namespace latentlens::history
