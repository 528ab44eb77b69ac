#pragma once

#include "core/base/Progress.h"

#include <cstdint>
#include <span>

namespace latentlens {

/// Proposes neighbours on another device. The caller settles them exactly.
class NeighbourEngine
{
public:
    virtual ~NeighbourEngine() = default;

    /// For each query row, the k reference rows with the least |q|^2 + |r|^2 - 2 q.r, worked out in full
    /// single precision, and those values, least first. k is at most the number of references.
    virtual void propose(std::span<const float> queries, std::span<const float> references, int dimensions,
                         int k, std::span<std::int32_t> rows, std::span<float> squaredDistances,
                         Progress &progress) = 0;
};

} // namespace latentlens
