#pragma once

#include "core/metrics/neighbours/References.h"

#include <hwy/aligned_allocator.h>

namespace latentlens {

/// A k-d tree for each class, for few dimensions. A node holds the boxes of up to 32 children and a leaf up
/// to 32 points, so that either is measured in one pass of the vector units.
class BoxTree
{
public:
    /// Past this, a tree prunes too little to beat matrix products.
    static constexpr int mostDimensions = 24;

    /// Reorders the references within their classes.
    BoxTree(References &references, Progress &progress);

    void search(const Allowed &allowed, Collector &collector) const;

    /// The first position of the leaf that the query falls into. Queries in this order share the cache.
    std::int64_t locate(const float *query) const;

private:
    static constexpr int block = Kernels::block;

    /// A leaf if it has no more positions than a block.
    struct Subtree
    {
        Positions positions;
        std::int64_t index = 0; ///< Among the leaves or the nodes.
    };

    struct Node
    {
        int childCount = 0;
        Subtree children[block];
    };

    Subtree layOut(Positions positions);
    void fillBelow(const Subtree &subtree);
    void fill(std::int64_t node);
    void visit(std::int64_t node, std::uint32_t wanted, Collector &collector) const;
    void scanLeaf(const Subtree &leaf, Collector &collector) const;
    const float *boxesOf(std::int64_t node) const { return m_boxes.data() + node * 2 * block * m_dimensions; }

    const References &m_references;
    const Kernels &m_kernels = kernels();
    int m_dimensions;
    std::int64_t m_leafCount = 0;
    std::int64_t m_topCount = 0; ///< The first nodes have the classes as their children.
    std::vector<Node> m_nodes;
    hwy::AlignedVector<float> m_boxes;
    hwy::AlignedVector<float> m_points;
};

} // namespace latentlens
