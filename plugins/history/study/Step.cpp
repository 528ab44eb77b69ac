#include "plugins/history/study/Step.h"

#include "plugins/history/reports/Git.h"
#include "plugins/history/reports/Sources.h"
#include "plugins/history/study/Alignment.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace latentlens::history {
namespace {

/// A report leaves out a file without mutants, which is not the same as its removal.
bool staysUnmutated(const SourceFile &file, const Version &after, const Aligner &aligner)
{
    return aligner.usesSources() && after.sources && after.sources->holds(file.name);
}

std::vector<int> matchFiles(const Version &before, const Version &after, const MappingRules &rules,
                            const Aligner &aligner, Progress &progress)
{
    std::map<std::string, int> unmatched;
    for (int file = 0; file < std::ssize(after.files); ++file)
        unmatched[after.files[file].name] = file;
    std::vector<int> next;
    std::vector<int> vanished;
    for (const SourceFile &file : before.files) {
        const auto same = unmatched.extract(file.name);
        if (!same && !staysUnmutated(file, after, aligner))
            vanished.push_back(int(next.size()));
        next.push_back(same ? same.mapped() : -1);
    }
    if (!rules.followsRenames || vanished.empty())
        return next;

    std::vector<std::string> oldTexts;
    oldTexts.reserve(vanished.size());
    for (const int file : vanished)
        oldTexts.push_back(aligner.likeness(before, before.files[file]));
    std::vector<int> appeared;
    std::vector<std::string> newTexts;
    for (const auto &[name, file] : unmatched) {
        appeared.push_back(file);
        newTexts.push_back(aligner.likeness(after, after.files[file]));
    }
    const std::vector<int> renames = findRenames(oldTexts, newTexts, progress);
    for (std::size_t index = 0; index < renames.size(); ++index)
        next[vanished[index]] = renames[index] < 0 ? -1 : appeared[renames[index]];
    return next;
}

void mapFile(const Version &before, int index, const Version &after, const Aligner &aligner, Step &step)
{
    const SourceFile &file = before.files[index];
    SourceFile unmutated;
    if (step.nextFile[index] < 0) {
        if (!staysUnmutated(file, after, aligner))
            return;
        unmutated.text = after.sources->read(after.sources->candidates(file.name).front());
    }
    const SourceFile &next = step.nextFile[index] < 0 ? unmutated : after.files[step.nextFile[index]];
    const Alignment alignment = aligner.align(file, next);
    step.fileChanged[index] = alignment.fileChanged;

    using Site = std::tuple<Alignment::Span, std::string_view, std::string>;
    std::map<Site, std::pair<std::vector<int>, std::vector<int>>> sites;
    for (int old = file.begin; old < file.end; ++old) {
        const Mutation &mutant = before.mutants[old];
        step.fates[old] = Fate::LineChanged;
        if (const auto &span = alignment.before[old - file.begin])
            sites[{*span, mutant.operatorName, aligner.identity(mutant)}].first.push_back(old);
    }
    for (int twin = next.begin; twin < next.end; ++twin) {
        const Mutation &mutant = after.mutants[twin];
        sites[{alignment.after[twin - next.begin], mutant.operatorName, aligner.identity(mutant)}]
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
    const Aligner aligner(before, after, rules.ignoresWhitespace);
    Step step{matchFiles(before, after, rules, aligner, progress), std::vector(before.files.size(), true),
              std::vector(before.mutants.size(), -1), std::vector(before.mutants.size(), Fate::FileRemoved)};
    if (before.format == Version::Format::Network) {
        mapNetworks(before, after, step);
        return step;
    }
    for (int file = 0; file < std::ssize(before.files); ++file) {
        progress.checkpoint();
        mapFile(before, file, after, aligner, step);
    }
    return step;
}

} // namespace latentlens::history
