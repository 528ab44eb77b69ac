#pragma once

#include "plugins/stability/proof/Box.h"
#include "plugins/stability/proof/Cuts.h"

namespace latentlens::stability {

/// What a box leaves of an ensemble: the splits that it straddles, and the leaves that it reaches.
struct OpenTrees
{
    /// A left child follows its parent.
    struct Node
    {
        Split split;
        int right = 0;
        int parent = -1;
        const double *values = nullptr; ///< Of a leaf.
    };

    struct Tree
    {
        int root = 0;
        int end = 0;
        int firstClass = 0;
        int width = 0;

        bool scores(int classIndex) const
        {
            return classIndex >= firstClass && classIndex < firstClass + width;
        }
        double score(const Node &leaf, int classIndex) const
        {
            return scores(classIndex) ? leaf.values[classIndex - firstClass] : 0;
        }
    };

    explicit OpenTrees(const Cuts &allCuts);

    void restrictTo(const Box &box, std::span<const double> original);
    /// For each class, a bound on how far its score can lie above the given one's, tree by tree.
    std::vector<double> largestLeads(int keptClass) const;

    const Cuts &cuts;
    std::vector<Cells> cells; ///< The box, by axis.
    std::vector<int> home;    ///< The original's cells.
    std::vector<Node> nodes;
    std::vector<Tree> trees;   ///< Those with more than one leaf.
    std::vector<double> fixed; ///< The scores from the others, and the base.

private:
    void copyBranch(const Cuts::Node *source, int index, int parent);
};

} // namespace latentlens::stability
