#include "plugins/history/study/Timeline.h"

#include "core/base/Parallel.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

namespace latentlens::history {
namespace {

void chainSteps(Timeline &timeline)
{
    for (const Version &version : timeline.versions)
        timeline.lineageOf.emplace_back(version.mutants.size(), -1);
    for (int version = 0; version <= timeline.last(); ++version) {
        for (int index = 0; index < std::ssize(timeline.lineageOf[version]); ++index) {
            int &id = timeline.lineageOf[version][index];
            if (id < 0) {
                id = int(timeline.lineages.size());
                timeline.lineages.push_back({.first = version});
            }
            timeline.lineages[id].members.push_back(index);
            if (version == timeline.last())
                continue;
            const Step &step = timeline.steps[version];
            timeline.lineages[id].end = step.fates[index];
            if (step.nextMutant[index] >= 0)
                timeline.lineageOf[version + 1][step.nextMutant[index]] = id;
        }
    }
}

std::string someOf(std::vector<std::string> names)
{
    constexpr std::size_t shown = 4;
    const std::size_t more = names.size() - std::min(names.size(), shown);
    names.resize(names.size() - more);
    return join(names, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

} // namespace

Timeline followMutants(std::vector<Version> versions, const MappingRules &rules, double tolerance,
                       Progress &progress)
{
    const auto count = std::ssize(versions);
    Timeline timeline{.versions = std::move(versions),
                      .steps = std::vector<Step>(count - 1),
                      .subsumption = std::vector<Subsumption>(count)};
    std::atomic<std::int64_t> done = 0;
    parallelFor(count, 1, [&](std::int64_t index, std::int64_t) {
        progress.step("Following the mutants", done++, count);
        const Version &version = timeline.versions[index];
        if (index + 1 < count)
            timeline.steps[index] = mapStep(version, timeline.versions[index + 1], rules, progress);
        if (version.hasFullMatrix)
            timeline.subsumption[index] = findSubsumption(version.mutants, tolerance, progress);
    });
    chainSteps(timeline);
    return timeline;
}

std::vector<std::string> droppedOperators(const Timeline &timeline, int step)
{
    std::set<std::string> dropped;
    for (std::size_t index = 0; index < timeline.versions[step].mutants.size(); ++index) {
        if (timeline.steps[step].fates[index] == Fate::NotGenerated)
            dropped.insert(timeline.versions[step].mutants[index].operatorName);
    }
    for (const Mutation &mutant : timeline.versions[step + 1].mutants)
        dropped.erase(mutant.operatorName);
    return {dropped.begin(), dropped.end()};
}

std::vector<Version> withoutDroppedOperators(Timeline timeline)
{
    std::set<std::string> dropped;
    for (int step = 0; step < timeline.last(); ++step)
        dropped.insert_range(droppedOperators(timeline, step));
    for (Version &version : timeline.versions) {
        std::erase_if(version.mutants,
                      [&](const Mutation &mutant) { return dropped.contains(mutant.operatorName); });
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
    std::vector<std::string> toolChanges;
    for (int index = 0; index <= timeline.last(); ++index) {
        const Version &version = timeline.versions[index];
        if (!version.hasFullMatrix)
            partial.push_back(version.name);
        if (version.leftOut > 0)
            findings.push_back(
                {Warning, "no-line",
                 fmt::format("{} has {} without a line, which cannot be followed and are left out.",
                             version.name, counted(version.leftOut, "mutant"))});
        if (index == 0)
            continue;
        if (version.tool != timeline.versions[index - 1].tool)
            toolChanges.push_back(fmt::format("{} ({})", version.name, version.tool));
        if (const std::vector<std::string> dropped = droppedOperators(timeline, index - 1); !dropped.empty())
            findings.push_back(
                {Warning,
                 "operators-dropped",
                 fmt::format("{} lacks {} of {} on code that has not changed, which is no real decay: "
                             "{}. --skip-dropped-operators leaves them out.",
                             version.name, counted(std::ssize(dropped), "operator"),
                             timeline.versions[index - 1].name, someOf(dropped)),
                 {{"skip-dropped-operators", "true"}}});
    }
    std::vector<std::string> paths(timeline.versions.size());
    std::ranges::transform(timeline.versions, paths.begin(), &Version::report);
    if (std::ranges::is_sorted(paths) && !std::ranges::is_sorted(paths, naturalLess))
        findings.push_back(
            {Warning, "text-order",
             "The reports are in text order, as a shell's * gives them, where 10 comes before 9. "
             "They are read as given, so list the oldest first, as ls -v does."});
    if (!toolChanges.empty())
        findings.push_back(
            {Warning, "tool-changed",
             fmt::format("The mutation tool changes at {}. Mutants that it no longer makes look like "
                         "decay.",
                         someOf(toolChanges))});
    if (!partial.empty())
        findings.push_back(
            {Note, "no-kill-matrix",
             fmt::format("Subsumption needs every killing test, and only the first is named in {}. "
                         "There the suites are drawn from all usable mutants. For more, set PIT's "
                         "fullMutationMatrix or Stryker's disableBail.",
                         someOf(partial))});
    return findings;
}

double subsumptionRetention(const Timeline &timeline, int step)
{
    if (!timeline.versions[step + 1].hasFullMatrix)
        return NAN;
    int standing = 0;
    int retained = 0;
    for (const std::vector<int> &members : timeline.subsumption[step].classes) {
        for (const int member : members) {
            const int next = timeline.steps[step].nextMutant[member];
            standing += next >= 0;
            retained += next >= 0 && timeline.subsumption[step + 1].isSubsuming[next];
        }
    }
    return standing > 0 ? double(retained) / standing : NAN;
}

std::vector<FileHistory> fileHistories(const Timeline &timeline, int start)
{
    std::vector<FileHistory> histories;
    for (int index = 0; index < std::ssize(timeline.versions[start].files); ++index) {
        const SourceFile &file = timeline.versions[start].files[index];
        if (file.begin == file.end)
            continue;
        FileHistory &history = histories.emplace_back(file.name, file.end - file.begin, std::vector{1.0});
        std::vector<int> endingAfter(timeline.versions.size());
        for (int mutant = file.begin; mutant < file.end; ++mutant)
            ++endingAfter[timeline.lineages[timeline.lineageOf[start][mutant]].last()];
        int standing = history.mutants;
        for (int step = start, current = index; step < timeline.last() && current >= 0; ++step) {
            standing -= endingAfter[step];
            if (timeline.steps[step].fileChanged[current] || endingAfter[step] > 0)
                history.standing.push_back(double(standing) / history.mutants);
            current = timeline.steps[step].nextFile[current];
        }
    }
    std::ranges::stable_sort(histories, std::greater(), &FileHistory::mutants);
    return histories;
}

} // namespace latentlens::history
