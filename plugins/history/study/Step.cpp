#include "plugins/history/study/Step.h"

#include "core/base/Text.h"
#include "plugins/history/reports/Git.h"
#include "plugins/history/reports/Sources.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace latentlens::history {
namespace {

std::string compared(std::string text, const MappingRules &rules)
{
    if (rules.ignoresWhitespace)
        std::erase_if(text, [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); });
    return text;
}

/// A file's lines that count, as they are compared.
struct Code
{
    Code(const SourceFile &file, const MappingRules &rules)
    {
        int kept = 0;
        for (const std::string &line : split(file.text, '\n')) {
            if (const std::string code = compared(line, rules); !code.empty() || !rules.ignoresWhitespace) {
                text.append(code).push_back('\n');
                ++kept;
            }
            placeOfLine.push_back(std::max(kept - 1, 0));
        }
    }

    std::pair<int, int> spanOf(const Mutation &mutant) const
    {
        return {placeOfLine[mutant.line - 1],
                placeOfLine[std::min<std::size_t>(mutant.lastLine, placeOfLine.size()) - 1]};
    }

    std::string text;
    std::vector<int>
        placeOfLine; ///< In the text. A line that does not count has the place of the one before.
};

std::vector<int> matchFiles(const Version &before, const Version &after, const MappingRules &rules,
                            Progress &progress)
{
    std::map<std::string, int> unmatched;
    for (int file = 0; file < std::ssize(after.files); ++file)
        unmatched[after.files[file].name] = file;
    std::vector<int> next;
    std::vector<int> vanished;
    for (const SourceFile &file : before.files) {
        const auto same = unmatched.extract(file.name);
        if (!same && !(after.sources && after.sources->holds(file.name)))
            vanished.push_back(int(next.size()));
        next.push_back(same ? same.mapped() : -1);
    }
    if (!rules.followsRenames || vanished.empty())
        return next;

    std::vector<std::string> oldTexts;
    oldTexts.reserve(vanished.size());
    for (const int file : vanished)
        oldTexts.push_back(Code(before.files[file], rules).text);
    std::vector<int> appeared;
    std::vector<std::string> newTexts;
    for (const auto &[name, file] : unmatched) {
        appeared.push_back(file);
        newTexts.push_back(Code(after.files[file], rules).text);
    }
    const std::vector<int> renames = findRenames(oldTexts, newTexts, progress);
    for (std::size_t index = 0; index < renames.size(); ++index)
        next[vanished[index]] = renames[index] < 0 ? -1 : appeared[renames[index]];
    return next;
}

/// Where the span is in the next version, if no line of it was edited and none was put into it.
std::optional<std::pair<int, int>> movedSpan(std::pair<int, int> span, const std::vector<int> &lines)
{
    const auto [first, last] = span;
    for (int line = first; line <= last; ++line) {
        if (lines[line] < 0 || lines[line] - lines[first] != line - first)
            return std::nullopt;
    }
    return std::pair(lines[first], lines[last]);
}

void mapFile(const Version &before, int index, const Version &after, const MappingRules &rules, Step &step)
{
    const SourceFile &file = before.files[index];
    // A report leaves out a file without mutants, which is not the same as its removal.
    SourceFile unmutated;
    if (step.nextFile[index] < 0) {
        if (!after.sources || !after.sources->holds(file.name))
            return;
        unmutated.text = after.sources->read(after.sources->candidates(file.name).front());
    }
    const SourceFile &next = step.nextFile[index] < 0 ? unmutated : after.files[step.nextFile[index]];
    const Code oldCode(file, rules);
    const Code newCode(next, rules);
    step.fileChanged[index] = oldCode.text != newCode.text;
    const std::vector<int> lines = unchangedLines(oldCode.text, newCode.text);

    using Site = std::tuple<std::pair<int, int>, std::string_view, std::string>;
    std::map<Site, std::pair<std::vector<int>, std::vector<int>>> sites;
    for (int old = file.begin; old < file.end; ++old) {
        const Mutation &mutant = before.mutants[old];
        step.fates[old] = Fate::LineChanged;
        if (const auto span = movedSpan(oldCode.spanOf(mutant), lines))
            sites[{*span, mutant.operatorName, compared(mutant.identity, rules)}].first.push_back(old);
    }
    for (int twin = next.begin; twin < next.end; ++twin) {
        const Mutation &mutant = after.mutants[twin];
        sites[{newCode.spanOf(mutant), mutant.operatorName, compared(mutant.identity, rules)}]
            .second.push_back(twin);
    }
    for (const auto &[site, members] : sites) {
        const auto &[olds, twins] = members;
        const bool stands = olds.size() == twins.size();
        for (std::size_t rank = 0; rank < olds.size(); ++rank) {
            step.fates[olds[rank]] = stands          ? Fate::Stands
                                     : twins.empty() ? Fate::NotGenerated
                                                     : Fate::Ambiguous;
            step.nextMutant[olds[rank]] = stands ? twins[rank] : -1;
        }
    }
}

void mapNetworks(const Version &before, const Version &after, Step &step)
{
    std::unordered_map<std::string, int> byTitle;
    for (int index = 0; index < std::ssize(after.mutants); ++index)
        byTitle[after.mutants[index].change] = index;
    for (std::size_t index = 0; index < before.mutants.size(); ++index) {
        const auto twin = byTitle.find(before.mutants[index].change);
        const bool stands =
            twin != byTitle.end() && after.mutants[twin->second].identity == before.mutants[index].identity;
        step.fates[index] = stands                  ? Fate::Stands
                            : twin == byTitle.end() ? Fate::NotGenerated
                                                    : Fate::RecipeChanged;
        step.nextMutant[index] = stands ? twin->second : -1;
    }
}

} // namespace

std::string nameOf(Fate fate)
{
    constexpr const char *names[fateCount] = {
        "stands", "line changed", "file removed", "no longer generated", "ambiguous", "recipe changed"};
    return names[int(fate)];
}

Step mapStep(const Version &before, const Version &after, const MappingRules &rules, Progress &progress)
{
    Step step{matchFiles(before, after, rules, progress), std::vector(before.files.size(), true),
              std::vector(before.mutants.size(), -1), std::vector(before.mutants.size(), Fate::FileRemoved)};
    if (before.format == Version::Format::Network) {
        mapNetworks(before, after, step);
        return step;
    }
    for (int file = 0; file < std::ssize(before.files); ++file) {
        progress.checkpoint();
        mapFile(before, file, after, rules, step);
    }
    return step;
}

} // namespace latentlens::history
