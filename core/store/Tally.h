#pragma once

#include <cstdint>
#include <limits>

namespace latentlens {

/// Where a campaign stands.
struct Tally
{
    std::int64_t iterations = 0;
    std::int64_t candidates = 0;
    std::int64_t failures = 0; ///< Repeats included.
    std::int64_t cases = 0;    ///< The distinct failures.
    /// Of the criterion's neuron items, or else of the pairs of a seed's class and another.
    double coverage = 0;
    double lscd = std::numeric_limits<double>::quiet_NaN(); ///< Of the cases.
    double seconds = 0;                                     ///< Without pauses.
};

} // namespace latentlens
