#pragma once

#include "core/mutation/correlation/MutantScores.h"

namespace latentlens {

/// One mutant on one set.
struct StudyPoint
{
    int set = 0;     ///< Among StudyPoints::sets.
    int mutant = -1; ///< Among MutantScores::mutants, if the points come from there.
    std::string name;
    std::string fault;
    double mutationScore = undefined;
    std::vector<double> scores;
    std::vector<double> dscByBuckets;
};

struct LeftOut
{
    std::string mutant;
    std::string set; ///< Empty for all.
    std::string reason;
};

struct StudyPoints
{
    std::vector<std::string> sets;
    std::vector<std::string> scores; ///< As the JSON names them.
    std::vector<StudyPoint> points;
    std::vector<LeftOut> leftOut;

    /// -1 if there is no such score.
    int scoreIndex(std::string_view name) const;
};

/// What the LSCD authors' code does beyond their paper.
struct PoolingRules
{
    bool poolsMix = false;
    bool dropsOutliers = false;
    bool dropsLostClass = false; ///< Mutants that never get some class right.
};

/// For people: "LSCD" for "lscd".
std::string scoreTitle(const std::string &name);

/// Why a mutant takes no part on any set, or nothing.
std::string exclusionOf(const ScoredMutant &mutant, const MutantScores &scores,
                        std::span<const std::string> classNames, PoolingRules rules);

/// Before the rule for outliers.
StudyPoints pointsOf(const MutantScores &scores, std::span<const std::string> classNames, PoolingRules rules);

/// In each set, drops the points with a value more than 1.5 (q80 - q20) outside those two quantiles.
void dropOutliers(StudyPoints &points);

} // namespace latentlens
