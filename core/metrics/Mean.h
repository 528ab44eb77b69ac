#pragma once

#include "core/metrics/algebra/LabelledVectors.h"

#include <span>

namespace latentlens {

/// Taken about the first value, so that equal values give exactly that value. Undefined for none.
inline double meanOf(std::span<const double> values)
{
    double offsets = 0;
    for (const double value : values)
        offsets += value - values.front();
    return values.empty() ? undefined : values.front() + offsets / double(values.size());
}

} // namespace latentlens
