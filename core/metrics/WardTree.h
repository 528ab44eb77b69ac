#pragma once

#include "core/base/Random.h"
#include "core/metrics/algebra/ClassRows.h"

namespace latentlens {

/// Ward's hierarchical clustering, with the rows in an order in which each cluster is one run.
struct WardTree
{
    struct Node
    {
        int begin = 0;
        int end = 0;

        int size() const { return end - begin; }
    };

    std::vector<std::int32_t> order;
    std::vector<Node> nodes; ///< Each merger, after those inside it.
};

/// Of more rows than leaves, a random sample is clustered, and each other row joins its nearest in the
/// sample.
WardTree wardTree(const RowsView &vectors, RowList rows, int mostLeaves, RandomStream random);

} // namespace latentlens
