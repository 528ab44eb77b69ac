#pragma once

#include "core/store/LoadedStudy.h"

#include <set>

namespace latentlens {

/// Takes this machine's folders out of a text that is made to leave it. It goes by the paths that the project
/// knows, since a path may hold spaces and a class may be named like one.
class PathHider
{
public:
    PathHider(const Project &project, const LoadedStudy &study);

    /// The function is how the text spells its words.
    std::string hideIn(std::string_view text, std::string (*escape)(std::string_view)) const;

private:
    void addPath(const std::filesystem::path &path);
    /// A flag's value: a path, or a name and a path.
    void addValue(const std::string &value);
    /// Each word that is a path.
    void addSentence(const std::string &sentence);

    std::set<std::string> m_paths;
    std::set<std::string> m_windowsFolders;
    std::set<std::string> m_folders; ///< All that lie above those, each with its last slash.
};

} // namespace latentlens
