#pragma once

#include "core/metrics/NeuronCoverage.h"

// The items that NeuronCoverage counts, for a caller that keeps its own record of them.
namespace latentlens {

/// Items are numbered from 0 to below this.
std::int64_t coverageItemBound(CoverageCriterion criterion, const NeuronRanges &ranges,
                               const CoverageOptions &options);

/// Adds those that one input of the batch covers.
void appendCoveredItems(CoverageCriterion criterion, const NeuronRanges &ranges,
                        const CoverageOptions &options, ActivationBatch batch, std::int64_t input,
                        std::vector<std::int64_t> &items);

} // namespace latentlens
