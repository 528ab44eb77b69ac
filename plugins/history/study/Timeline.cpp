#include "plugins/history/study/Timeline.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <atomic>
#include <cmath>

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
