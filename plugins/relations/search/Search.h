#pragma once

#include "plugins/relations/search/Cost.h"
#include "plugins/relations/search/Families.h"

#include <functional>

namespace latentlens::relations {

struct SearchSettings
{
    std::uint64_t seed = 0;
    Cost::Kind cost = Cost::Kind::Repaired;
    std::vector<Family> families{Family::Grid, Family::Blocks, Family::Permutation, Family::Diagonal,
                                 Family::Dense};
    int samples = 4;
    int steps = 100;          ///< For each restart.
    double acceptance = 0.02; ///< The chance of keeping a step that does not lower the cost.
    bool usesOpenings = true;
    bool focuses = false; ///< Random restarts change only the attributes that lead the ranking.
    int patience = 20;    ///< Fruitless random restarts in a row that end a family.
    int mostRelations = 40;
    std::int64_t mostEvaluations = 2'000'000;

    /// How many source samples the search takes: more for few inputs, so that they outnumber the terms.
    int samplesFor(const Signature &signature) const;
};

struct Outcome
{
    struct Point
    {
        std::int64_t step;
        double cost;
    };

    std::vector<Discovery> relations;
    std::vector<RelationOutcome> verdicts; ///< Of each on the fresh samples.
    std::vector<Point> costs;              ///< The best so far in each restart.
    std::vector<Point> finds;
    int restarts = 0;
    std::string stopReason = "exhausted"; ///< Or "relations" or "evaluations", for the limit that was met.
    Relation nearestMiss;
    double nearestMissResidual = infinity;
};

/// Searches on the samples, and accepts what also holds in the trial of fresh ones. The signature's
/// magnitudes are measured. The watcher sees the outcome after each restart.
Outcome searchRelations(Subject &subject, const Signature &signature, std::span<const Sample> samples,
                        const Trial &fresh, const SearchSettings &settings, Progress &progress,
                        const std::function<void(const Outcome &)> &watcher = {});

} // namespace latentlens::relations
