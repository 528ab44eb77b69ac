#pragma once

#include "core/metrics/neighbours/Neighbours.h"

namespace latentlens {

struct Edge
{
    std::int32_t target = 0;
    float weight = 0;
};

/// Each vertex's edges, in one list.
struct FuzzyGraph
{
    std::vector<std::int64_t> starts{0};
    std::vector<Edge> edges;

    std::int64_t vertexCount() const { return std::ssize(starts) - 1; }
    std::span<const Edge> of(std::int64_t vertex) const
    {
        return std::span(edges).subspan(starts[vertex], starts[vertex + 1] - starts[vertex]);
    }
};

/// Weights that fall off with the distance past `nearest`, at the rate that makes their sum log2(k).
std::vector<Edge> memberships(std::span<const Neighbour> neighbours, double nearest, int k);

/// From a set's neighbours within itself: an edge is as strong as the chance that either direction has it.
FuzzyGraph fuzzyUnion(const Neighbours &neighbours, Progress &progress);

} // namespace latentlens
