#pragma once

#include "core/data/transforms/Transformations.h"
#include "core/metrics/NeuronCoverage.h"

#include <optional>

namespace latentlens {

inline constexpr int candidatesPerIteration = 20;
inline constexpr std::int64_t papersIterations = 15'000;
inline constexpr double usualSeconds = 120;

/// The first five are CoverageCriterion's.
enum class FuzzCriterion { Nc, Kmnc, Nbc, Snac, Tknc, Dispersion, Random, Margin };

struct FuzzSettings
{
    FuzzCriterion criterion = FuzzCriterion::Dispersion;
    CoverageOptions coverage;
    std::vector<Transformation> transformations;
    int maxSeverity = highestSeverity;
    /// Above 0: a candidate that is less like its original is neither a failure nor queued.
    double minSimilarity = 0;
    std::uint64_t seed = 0;
    /// Above 0: a candidate with less is never shown to the model.
    double minFidelity = 0;
    /// Tries each transformation once an iteration, and bisects each failure. The paper draws 20 at random.
    bool savesCalls = false;

    int mostCandidates() const { return savesCalls ? int(transformations.size()) : candidatesPerIteration; }

    std::optional<CoverageCriterion> neuronCriterion() const
    {
        return criterion <= FuzzCriterion::Tknc ? std::optional(CoverageCriterion(criterion)) : std::nullopt;
    }
};

/// The first limit that is reached ends the campaign. 0 is none.
struct Budget
{
    std::int64_t iterations = 0;
    double seconds = 0;
    std::int64_t cases = 0;
    std::int64_t plateau = 0; ///< Iterations in a row without new coverage.
    std::int64_t calls = 0;   ///< Images shown to the model.
};

} // namespace latentlens
