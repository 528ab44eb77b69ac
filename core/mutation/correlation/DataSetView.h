#pragma once

#include "core/metrics/Correlation.h"
#include "core/mutation/correlation/StudyPoints.h"

namespace latentlens {

struct SetPoint
{
    std::string name;
    ScoredSet::Kind kind = ScoredSet::Kind::Project;
    std::int64_t count = 0;
    double lscd = undefined;
    double accuracy = undefined;
    double mutationScore = undefined; ///< The mutants' mean. Undefined for a set that none was run on.
    /// By the fitted line, with its 95% prediction interval.
    double estimate = undefined;
    double low = undefined;
    double high = undefined;
};

/// One point a set: can the original's LSCD tell the mean mutation score?
struct DataSetView
{
    std::vector<SetPoint> sets;
    std::int64_t mutantCount = 0;
    Correlation pearson;
    Correlation spearman;
    Correlation accuracyFixed;
    std::vector<std::pair<ScoredSet::Kind, Correlation>> byKind; ///< Of the graded kinds.
    FittedLine line;
    /// Graded sets of one kind share their samples or their source, so they are held out together.
    double heldOutError = undefined;
    /// The same with accuracy in the place of LSCD.
    Correlation accuracyPearson;
    double accuracyHeldOutError = undefined;
};

/// Every mean is over the same mutants: those that take part, and were run on each set that any was.
DataSetView viewByDataSet(const MutantScores &scores, std::span<const std::string> classNames,
                          PoolingRules rules);

/// A table has no original, so the mutants' mean scores stand in for its own.
DataSetView viewByDataSet(const StudyPoints &points);

} // namespace latentlens
