#include "plugins/history/reports/Sources.h"

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::history {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t largestSource = 100'000'000;

/// Archived sources often carry a further .txt, so that no build picks them up.
std::vector<std::string> partsOf(std::string_view path)
{
    if (path.ends_with(".txt"))
        path.remove_suffix(4);
    return split(path, '/');
}

std::ptrdiff_t agreement(const std::string &name, const std::string &path)
{
    const std::vector<std::string> wanted = partsOf(name);
    const std::vector<std::string> found = partsOf(path);
    return std::mismatch(wanted.rbegin(), wanted.rend(), found.rbegin(), found.rend()).first -
           wanted.rbegin();
}

class FolderSources : public Sources
{
public:
    FolderSources(const fs::path &folder, Progress &progress)
        : m_folder(folder)
    {
        std::error_code error;
        fs::recursive_directory_iterator walk(folder, fs::directory_options::skip_permission_denied, error);
        if (error)
            throw Error(Error::Kind::Input, folder,
                        fmt::format("The sources cannot be read: {}.", error.message()),
                        "Give --sources a folder.");
        for (const fs::directory_entry &entry : walk) {
            progress.checkpoint();
            const std::string name = entry.path().filename();
            if (name.starts_with('.') || name == "node_modules")
                walk.disable_recursion_pending();
            else if (entry.is_regular_file(error))
                add(entry.path().lexically_relative(folder));
        }
    }

    std::string place() const override { return m_folder; }

    std::string read(const std::string &path) const override
    {
        const InputFile file(m_folder / path);
        if (file.size() > largestSource)
            throw Error(Error::Kind::Limit, file.path(),
                        fmt::format("It is larger than the limit of {} bytes for a source file.",
                                    grouped(largestSource)),
                        "Leave it out of the mutation run.");
        return file.head(largestSource);
    }

private:
    fs::path m_folder;
};

} // namespace

void Sources::add(const std::string &path)
{
    if (const std::vector<std::string> parts = partsOf(path); !parts.empty())
        m_pathsByFileName[parts.back()].push_back(path);
}

std::vector<std::string> Sources::candidates(const std::string &name) const
{
    const std::vector<std::string> parts = partsOf(name);
    const auto found = parts.empty() ? m_pathsByFileName.end() : m_pathsByFileName.find(parts.back());
    if (found == m_pathsByFileName.end())
        return {};
    std::vector<std::string> best;
    std::pair<std::ptrdiff_t, int> bestFit;
    for (const std::string &path : found->second) {
        const std::pair fit(agreement(name, path), path == name ? 2 : int(path.contains("src/main/")));
        if (fit > bestFit)
            best.clear();
        if (fit >= bestFit)
            best.push_back(path);
        bestFit = std::max(bestFit, fit);
    }
    std::ranges::sort(best);
    return best;
}

bool Sources::holds(const std::string &name) const
{
    const std::vector<std::string> best = candidates(name);
    return !best.empty() && agreement(name, best.front()) == std::ssize(partsOf(name));
}

std::shared_ptr<Sources> folderSources(const fs::path &folder, Progress &progress)
{
    return std::make_shared<FolderSources>(folder, progress);
}

} // namespace latentlens::history
