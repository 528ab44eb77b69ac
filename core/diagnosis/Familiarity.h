#pragma once

#include "core/diagnosis/Evidence.h"

namespace latentlens {

/// How a set compares with the reference set: a labelled one that was not trained on, or else training.
struct Familiarity
{
    int reference = 0;
    std::int64_t referenceCount = 0;
    std::int64_t unfamiliarInReference = 0;
    std::vector<int> unfamiliar; ///< Farther from training than 99% of the reference set. The farthest first.
    /// Of the familiar samples. It needs logits, and a reference other than training.
    double estimatedAccuracy = undefined;
};

int referenceSetOf(const Evidence &evidence);
const Familiarity &familiarityOf(Evidence &evidence, int set);
/// For other features: each row's distance from training over the limit, so that it is unfamiliar above 1.
std::vector<float> unfamiliarityOf(Evidence &evidence, const RowsView &features);

} // namespace latentlens
