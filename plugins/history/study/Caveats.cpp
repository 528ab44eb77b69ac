#include "plugins/history/study/Caveats.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace latentlens::history {
namespace {

std::string someOf(std::vector<std::string> names)
{
    constexpr std::size_t shown = 4;
    const std::size_t more = names.size() - std::min(names.size(), shown);
    names.resize(names.size() - more);
    return join(names, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

/// Operators that the next version lacks, though code that they mutated is unchanged.
std::set<std::string> droppedOperators(const Timeline &timeline, int step)
{
    std::set<std::string> dropped;
    for (std::size_t index = 0; index < timeline.versions[step].mutants.size(); ++index) {
        if (timeline.steps[step].fates[index] == Fate::NotGenerated)
            dropped.insert(timeline.versions[step].mutants[index].operatorName);
    }
    for (const Mutation &mutant : timeline.versions[step + 1].mutants)
        dropped.erase(mutant.operatorName);
    return dropped;
}

bool changesTool(const Timeline &timeline, int step)
{
    return timeline.versions[step].tool != timeline.versions[step + 1].tool;
}

void noteWithdrawals(const Timeline &timeline, std::vector<Finding> &findings)
{
    std::vector<std::string> toolChanges;
    std::int64_t leftOutByTools = 0;
    for (int step = 0; step < timeline.last(); ++step) {
        const Version &next = timeline.versions[step + 1];
        if (changesTool(timeline, step)) {
            toolChanges.push_back(fmt::format("{} ({})", next.name, next.tool));
            leftOutByTools += std::ranges::count(timeline.steps[step].fates, Fate::NotGenerated);
        }
        if (const std::set<std::string> dropped = droppedOperators(timeline, step); !dropped.empty())
            findings.push_back(
                {Finding::Severity::Note, "operators-dropped",
                 fmt::format("{} lacks {} of {} on code that has not changed: {}. That is no decay, so "
                             "their mutants are not followed.",
                             next.name, counted(std::ssize(dropped), "operator"),
                             timeline.versions[step].name, someOf({dropped.begin(), dropped.end()}))});
    }
    if (!toolChanges.empty())
        findings.push_back(
            {Finding::Severity::Note, "tool-changed",
             fmt::format("The mutation tool changes at {}. It then leaves {} out of unchanged code. That is "
                         "no decay, so such mutants are not followed.",
                         someOf(toolChanges), counted(leftOutByTools, "mutant"))});
}

} // namespace

std::vector<bool> withdrawnLineages(const Timeline &timeline)
{
    // By version: the operators that are dropped at any later one.
    std::vector<std::set<std::string>> dropped(timeline.versions.size());
    for (int step = timeline.last() - 1; step >= 0; --step) {
        dropped[step] = droppedOperators(timeline, step);
        dropped[step].insert_range(dropped[step + 1]);
    }
    std::vector<bool> withdrawn;
    withdrawn.reserve(timeline.lineages.size());
    for (const Lineage &lineage : timeline.lineages)
        withdrawn.push_back(
            dropped[lineage.last()].contains(timeline.mutant(lineage, lineage.last()).operatorName) ||
            (lineage.end == Fate::NotGenerated && changesTool(timeline, lineage.last())));
    return withdrawn;
}

std::vector<Version> withoutLineages(Timeline timeline, const std::vector<bool> &unwanted)
{
    for (int index = 0; index <= timeline.last(); ++index) {
        Version &version = timeline.versions[index];
        std::vector<Mutation> kept;
        for (std::size_t mutant = 0; mutant < version.mutants.size(); ++mutant) {
            if (!unwanted[timeline.lineageOf[index][mutant]])
                kept.push_back(std::move(version.mutants[mutant]));
        }
        version.mutants = std::move(kept);
        for (int file = 0; file < std::ssize(version.files); ++file) {
            const auto range = std::ranges::equal_range(version.mutants, file, {}, &Mutation::file);
            version.files[file].begin = int(range.begin() - version.mutants.begin());
            version.files[file].end = int(range.end() - version.mutants.begin());
        }
    }
    return std::move(timeline.versions);
}

std::vector<Finding> findingsOf(const Timeline &timeline)
{
    using enum Finding::Severity;
    std::vector<Finding> findings;
    std::vector<std::string> partial;
    std::vector<std::string> withoutSources;
    for (const Version &version : timeline.versions) {
        if (!version.hasFullMatrix)
            partial.push_back(version.name);
        if (!version.hasSources && version.format != Version::Format::Network)
            withoutSources.push_back(version.name);
        if (version.leftOut > 0)
            findings.push_back(
                {Warning, "no-line",
                 fmt::format("{} has {} without a line, which cannot be followed and are left out.",
                             version.name, counted(version.leftOut, "mutant"))});
    }
    if (!withoutSources.empty())
        findings.push_back(
            {Note, "no-sources",
             fmt::format("Without the sources of {}, a line counts as unchanged while its method and its "
                         "mutants are. That cannot see an edit that leaves them alone, such as another "
                         "argument or variable, nor which of several like lines was deleted, so the figures "
                         "may be some points off. --sources or --repository gives the sources.",
                         someOf(withoutSources))});
    noteWithdrawals(timeline, findings);
    if (!partial.empty())
        findings.push_back(
            {Note, "no-kill-matrix",
             fmt::format("Subsumption needs every killing test, and only the first is named in {}. "
                         "There the suites are drawn from all usable mutants. For more, set PIT's "
                         "fullMutationMatrix or Stryker's disableBail.",
                         someOf(partial))});
    return findings;
}

} // namespace latentlens::history
