#pragma once

#include "core/metrics/umap/FuzzyGraph.h"

namespace latentlens {

/// Padded to the width of a vector register. A layout with no third coordinate never gains one.
using LayoutPoint = Eigen::Array4f;

/// UMAP's stochastic descent. In each epoch a point moves only itself, against where the others were when the
/// epoch began, and draws from a stream of its own. So threads need no locks and cannot change the result.
void optimiseLayout(const FuzzyGraph &graph, std::vector<LayoutPoint> &points, std::uint64_t seed,
                    Progress &progress);

/// Settles one further point among fixed ones, to which it has these edges.
LayoutPoint placePoint(std::span<const Edge> edges, std::span<const LayoutPoint> fixed, std::uint64_t seed);

} // namespace latentlens
