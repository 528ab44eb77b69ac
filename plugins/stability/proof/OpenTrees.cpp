#include "plugins/stability/proof/OpenTrees.h"

#include <cmath>
#include <utility>

namespace latentlens::stability {

OpenTrees::OpenTrees(const Cuts &allCuts)
    : cuts(allCuts)
    , cells(allCuts.axes().size())
    , home(allCuts.axes().size())
{
}

void OpenTrees::restrictTo(const Box &box, std::span<const double> original)
{
    for (std::size_t index = 0; index < cells.size(); ++index) {
        const Cuts::Axis &axis = cuts.axes()[index];
        cells[index] = axis.cellsOf(box.lower[axis.feature], box.upper[axis.feature]);
        home[index] =
            cells[index].low == cells[index].high ? cells[index].low : axis.cellOf(original[axis.feature]);
    }
    nodes.clear();
    trees.clear();
    fixed = cuts.ensemble().base;
    for (int number = 0; number < std::ssize(cuts.ensemble().trees); ++number) {
        const stability::Tree &source = cuts.ensemble().trees[number];
        const int root = int(nodes.size());
        copyBranch(cuts.nodes(number).data(), 0, -1);
        if (!nodes[root].values) {
            trees.push_back({root, int(nodes.size()), source.firstClass, source.width});
            continue;
        }
        for (int offset = 0; offset < source.width; ++offset)
            fixed[source.firstClass + offset] += nodes[root].values[offset];
        nodes.pop_back();
    }
}

void OpenTrees::copyBranch(const Cuts::Node *source, int index, int parent)
{
    const Cuts::Node *node = source + index;
    while (!node->values && !cells[node->split.axis].straddle(node->split))
        node = source + (cells[node->split.axis].reachLeft(node->split) ? node->left : node->right);
    const int self = int(nodes.size());
    nodes.push_back({node->split, 0, parent, node->values});
    if (node->values)
        return;
    // Narrowed on the way down, so that every leaf that is kept can be reached.
    Cells &range = cells[node->split.axis];
    const Cells whole = range;
    range = whole.side(node->split, true);
    copyBranch(source, node->left, self);
    nodes[self].right = int(nodes.size());
    range = whole.side(node->split, false);
    copyBranch(source, node->right, self);
    range = whole;
}

std::vector<double> OpenTrees::largestLeads(int keptClass) const
{
    std::vector<double> leads = fixed;
    double forAll = -fixed[keptClass];
    std::vector<double> largest;
    for (const Tree &tree : trees) {
        // A tree of the kept class alone helps every rival by its smallest leaf.
        const bool isKeptAlone = tree.width == 1 && tree.firstClass == keptClass;
        largest.assign(tree.width, -HUGE_VAL);
        for (const Node &node : std::span(nodes).subspan(tree.root, tree.end - tree.root)) {
            if (!node.values)
                continue;
            const double kept = tree.score(node, keptClass);
            for (int offset = 0; offset < tree.width; ++offset)
                largest[offset] = std::max(largest[offset], (isKeptAlone ? 0 : node.values[offset]) - kept);
        }
        for (int offset = 0; offset < tree.width; ++offset)
            (isKeptAlone ? forAll : leads[tree.firstClass + offset]) += largest[offset];
    }
    for (double &lead : leads)
        lead += forAll;
    return leads;
}

} // namespace latentlens::stability
