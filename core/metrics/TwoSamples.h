#pragma once

#include <span>

namespace latentlens {

struct MeanDifference
{
    double p = 0;      ///< Two-sided, by Student's t with the pooled variance.
    double effect = 0; ///< Cohen's d. Positive if the first mean is the larger.
};

/// NaN unless each has two values. Samples that do not vary give 1 and 0 if equal, and else 0 and infinity.
MeanDifference compareMeans(std::span<const double> first, std::span<const double> second);

} // namespace latentlens
