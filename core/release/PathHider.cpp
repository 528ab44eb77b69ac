#include "core/release/PathHider.h"

#include "core/analyses/KeptResults.h"
#include "core/base/Text.h"
#include "core/store/Campaigns.h"

#include <algorithm>
#include <cctype>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

/// Not in a relative path, a closing tag or base64.
bool startsPath(std::string_view text, std::size_t at)
{
    const unsigned char before = at == 0 ? ' ' : text[at - 1];
    return text[at] == '/' && before < 0x80 && !std::isalnum(before) &&
           !std::string_view("./_-+<").contains(char(before));
}

} // namespace

PathHider::PathHider(const Project &project, const LoadedStudy &study)
{
    std::error_code ignored;
    for (const fs::path &path :
         {project.folder(), study.model, study.formerModel, study.classFile, fs::current_path(ignored) / ""})
        addPath(path);
    for (int set = 0; set < study.setCount(); ++set) {
        addPath(study.sets[set].path);
        addPath(study.sets[set].formerPath);
        const SampleTable &table = *study.tables[set];
        for (int row = 0; row < table.size() && !table.keys.text().empty(); ++row)
            addPath(fs::path(table.keys[row]).remove_filename());
        for (const SkippedSample &sample : table.skipped) {
            addPath(sample.path);
            addSentence(sample.reason);
        }
    }
    for (const Finding &finding : study.findings)
        addSentence(finding.message);
    for (const Campaign &campaign : listCampaigns(project)) {
        for (const auto &[name, value] : campaign.arguments)
            addValue(value);
    }
    for (const std::string &verb : verbsWithResults(project)) {
        for (const KeptResult &kept : keptResults(project, verb)) {
            for (const auto &[name, values] : kept.arguments.given()) {
                for (const std::string &value : values)
                    addValue(value);
            }
            addSentence(kept.command);
        }
    }
}

void PathHider::addPath(const fs::path &path)
{
    // A table may name its images as they lay on a Windows machine.
    if (const std::string &text = path.native();
        text.starts_with(R"(\\)") || text.find(":\\") == 1 || text.find(":/") == 1) {
        for (std::size_t end = 3; end <= text.size(); ++end) {
            if (text[end - 1] == '\\' || text[end - 1] == '/')
                m_windowsFolders.insert(text.substr(0, end));
        }
    }
    if (!path.is_absolute())
        return;
    if (path.has_filename())
        m_paths.insert(path);
    fs::path folder = path.parent_path();
    while (folder.has_relative_path() && m_folders.insert(folder / "").second)
        folder = folder.parent_path();
}

void PathHider::addValue(const std::string &value)
{
    addPath(value.starts_with('/') ? value : value.substr(value.find('=') + 1));
}

void PathHider::addSentence(const std::string &sentence)
{
    for (std::size_t at = 0; at < sentence.size(); ++at) {
        if (startsPath(sentence, at))
            addPath(fs::path(sentence.substr(at, sentence.find(' ', at) - at)).remove_filename());
    }
}

std::string PathHider::hideIn(std::string_view text, std::string (*escape)(std::string_view)) const
{
    std::set<std::string, std::less<>> folders;
    std::size_t longest = 0;
    for (const std::string &folder : m_folders)
        longest = std::max(longest, folders.insert(escape(folder)).first->size());
    std::vector<std::string> atTheTop;
    for (const std::string &path : m_paths) {
        if (path.rfind('/') == 0)
            atTheTop.push_back(escape(path));
    }
    std::set<std::string> windowsFolders;
    for (const std::string &folder : m_windowsFolders)
        windowsFolders.insert(escape(folder));
    std::string shown;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t hidden = 0;
        if (startsPath(text, at)) {
            const std::string_view rest = text.substr(at, longest);
            hidden = std::ranges::any_of(
                atTheTop, [&](const std::string &path) { return text.substr(at).starts_with(path); });
            for (std::size_t end = 2; end <= rest.size(); ++end)
                hidden = rest[end - 1] == '/' && folders.contains(rest.substr(0, end)) ? end : hidden;
        }
        for (const std::string &folder : windowsFolders)
            hidden = std::max(hidden, text.substr(at).starts_with(folder) ? folder.size() : 0);
        if (hidden == 0)
            shown += text[at];
        at += std::max<std::size_t>(hidden, 1);
    }
    return shown;
}

} // namespace latentlens
