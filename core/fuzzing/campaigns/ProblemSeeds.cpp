#include "core/fuzzing/campaigns/ProblemSeeds.h"

#include "core/metrics/algebra/ClassRows.h"

namespace latentlens {

std::vector<SampleRef> samplesToAimAt(const Problem &problem, const LoadedStudy &study)
{
    const SampleTable &table = *study.tables[problem.set];
    std::vector<SampleRef> samples;
    if (problem.kind == "under-tested" && problem.classIndex != noClass) {
        for (const int row : problem.trainingRows)
            samples.push_back({0, row});
        return samples;
    }
    const bool areErrors =
        std::ranges::all_of(problem.rows, [&](int row) { return table.isMisclassified(row); });
    for (const int row : areErrors ? firstRows(table.size()) : problem.rows) {
        if (!areErrors || (problem.classIndex != noClass && table.labels[row] == problem.classIndex))
            samples.push_back({problem.set, row});
    }
    std::ranges::sort(samples);
    return samples;
}

} // namespace latentlens
