#pragma once

#include "core/metrics/algebra/LabelledVectors.h"

#include <cstdint>

namespace latentlens {

/// How a share changes when the same items are tried twice.
struct PairedChange
{
    double change = undefined;
    /// 95%: Wald's interval, with one pair added to each kind of disagreement.
    double low = undefined;
    double high = undefined;
    double p = undefined; ///< McNemar's exact test, two-sided.
};

/// Undefined without a pair.
PairedChange pairedChange(std::int64_t pairs, std::int64_t gained, std::int64_t lost);

} // namespace latentlens
