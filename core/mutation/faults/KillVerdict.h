#pragma once

#include "core/metrics/TwoSamples.h"

namespace latentlens::mutation {

struct KillVerdict
{
    double p = 0;
    double effect = 0; ///< Cohen's d, positive if the mutant is worse.
    bool killed = false;
};

/// DeepCrime's rule, on the accuracies of repeated trainings with and without the fault.
inline KillVerdict judge(std::span<const double> faultless, std::span<const double> faulty)
{
    const MeanDifference difference = compareMeans(faultless, faulty);
    return {difference.p, difference.effect, difference.p < 0.05 && difference.effect >= 0.5};
}

} // namespace latentlens::mutation
