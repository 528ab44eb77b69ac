#include "plugins/stability/proof/Cuts.h"

#include <cmath>
#include <limits>
#include <map>

namespace latentlens::stability {
namespace {

/// Leaves out the nodes that pruning has left behind, which were never checked.
std::vector<int> reachedNodes(const Tree &tree)
{
    std::vector<int> reached{0};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        if (const Tree::Node &node = tree.nodes[reached[next]]; !node.isLeaf())
            reached.insert(reached.end(), {node.left, node.right});
    }
    return reached;
}

} // namespace

Cells Cuts::Axis::cellsOf(double lower, double upper) const
{
    if (std::isnan(lower))
        return {.missing = true};
    const int low = cellOf(lower);
    const int high = cellOf(upper);
    return Cells::of(low + (low == missingCell), high - (high == missingCell),
                     low <= missingCell && missingCell <= high);
}

Cuts::Cuts(const Ensemble &ensemble)
    : m_ensemble(ensemble)
{
    // Forests of pure leaves tie often. Their sums are exact, so a tie can be settled from the bounds.
    bool isExact = true;
    const auto largestOf = [&](std::span<const double> values) {
        double largest = 0;
        for (const double value : values) {
            isExact = isExact && value * 0x1p20 == std::floor(value * 0x1p20);
            largest = std::max(largest, std::abs(value));
        }
        return largest;
    };
    double largestSum = largestOf(ensemble.base);
    std::map<int, std::vector<double>> thresholds;
    for (const Tree &tree : ensemble.trees) {
        double largest = 0;
        for (const int index : reachedNodes(tree)) {
            if (const Tree::Node &node = tree.nodes[index]; node.isLeaf())
                largest =
                    std::max(largest, largestOf(std::span(tree.values).subspan(node.firstValue, tree.width)));
            else
                thresholds[node.feature].push_back(node.threshold);
        }
        largestSum += largest;
    }
    if (!isExact || largestSum > 0x1p28)
        m_slack = 4 * double(ensemble.trees.size() + 4) * std::numeric_limits<double>::epsilon() * largestSum;

    for (auto &[feature, values] : thresholds) {
        const MissingValue &missing = ensemble.missing;
        if (!std::isnan(missing.value))
            values.insert(values.end(), {std::nextafter(missing.low, -HUGE_VAL), missing.high});
        std::ranges::sort(values);
        values.erase(std::ranges::unique(values).begin(), values.end());
        Axis &axis = m_axes.emplace_back(feature, std::move(values));
        axis.missingCell = std::isnan(missing.value) ? -1 : axis.cellOf(missing.high);
    }
    for (const Tree &tree : ensemble.trees) {
        std::vector<Node> &nodes = m_nodes.emplace_back(tree.nodes.size());
        for (const int index : reachedNodes(tree)) {
            const Tree::Node &node = tree.nodes[index];
            if (node.isLeaf()) {
                nodes[index].values = &tree.values[node.firstValue];
                continue;
            }
            const auto axis = std::ranges::lower_bound(m_axes, node.feature, {}, &Axis::feature);
            // The cuts on both sides of the missing cell part the same values. With one of them alone in
            // use, no run of cells can shrink to that cell.
            const int cut = axis->cellOf(node.threshold);
            nodes[index] = {
                {int(axis - m_axes.begin()), cut + (cut + 1 == axis->missingCell), node.missingGoesLeft},
                node.left,
                node.right};
        }
    }
}

} // namespace latentlens::stability
