#include "core/metrics/WardTree.h"

#include "core/metrics/algebra/Algebra.h"
#include "core/metrics/neighbours/Neighbours.h"

#include <algorithm>

namespace latentlens {
namespace {

using Merger = std::pair<int, int>;

RowMatrixD squaredDistancesAmong(const RowMatrix &leaves)
{
    const RowMatrixD centred = leaves.cast<double>().rowwise() - leaves.cast<double>().colwise().mean();
    RowMatrixD distances = productWithTransposed(centred, centred);
    const Eigen::VectorXd norms = distances.diagonal();
    for (Eigen::Index i = 0; i < distances.rows(); ++i) {
        for (Eigen::Index j = 0; j <= i; ++j)
            distances(i, j) = distances(j, i) = std::max(0.0, norms[i] + norms[j] - 2 * distances(i, j));
    }
    return distances;
}

/// By the chain of nearest neighbours, with Lance and Williams' update. The second of a merger joins the
/// first.
std::vector<Merger> wardMergers(RowMatrixD distances)
{
    std::vector<int> active = firstRows(distances.rows());
    std::vector<double> sizes(active.size(), 1);
    std::vector<int> chain;
    std::vector<Merger> mergers;
    while (active.size() > 1) {
        if (chain.empty())
            chain.push_back(active.front());
        const int last = chain.back();
        const int before = chain.size() > 1 ? chain[chain.size() - 2] : -1;
        int nearest = before;
        for (const int other : active) {
            if (other != last && (nearest < 0 || distances(last, other) < distances(last, nearest)))
                nearest = other;
        }
        if (nearest != before) {
            chain.push_back(nearest);
            continue;
        }
        chain.resize(chain.size() - 2);
        std::erase(active, last);
        const double between = distances(before, last);
        for (const int other : active)
            distances(before, other) = distances(other, before) =
                ((sizes[before] + sizes[other]) * distances(before, other) +
                 (sizes[last] + sizes[other]) * distances(last, other) - sizes[other] * between) /
                (sizes[before] + sizes[last] + sizes[other]);
        sizes[before] += sizes[last];
        mergers.emplace_back(before, last);
    }
    return mergers;
}

} // namespace

WardTree wardTree(const RowsView &vectors, RowList rows, int mostLeaves, RandomStream random)
{
    std::vector<std::int32_t> all(std::from_range, rows);
    if (all.size() < 2)
        return {all, {}};
    if (std::ssize(all) > mostLeaves)
        random.shuffle(std::span(all));
    const RowList leafRows = RowList(all).first(std::min<std::size_t>(mostLeaves, all.size()));
    const RowMatrix leaves = gatherRows(vectors, leafRows);
    std::vector<std::vector<std::int32_t>> members;
    for (const std::int32_t row : leafRows)
        members.push_back({row});
    if (const RowList others = RowList(all).subspan(leafRows.size()); !others.empty()) {
        const Neighbours nearest = NeighbourIndex(leaves).search(gatherRows(vectors, others), {});
        for (std::size_t i = 0; i < others.size(); ++i)
            members[nearest.all[i].row].push_back(others[i]);
    }

    // A cluster only grows at its end, so each merger starts where its first row comes to lie.
    std::vector<std::pair<std::int32_t, int>> runs;
    int root = 0;
    for (const auto &[first, second] : wardMergers(squaredDistancesAmong(leaves))) {
        members[root = first].append_range(std::exchange(members[second], {}));
        runs.emplace_back(members[first].front(), int(members[first].size()));
    }
    WardTree tree{std::move(members[root]), {}};
    std::vector<std::pair<std::int32_t, int>> places;
    places.reserve(tree.order.size());
    for (int place = 0; const std::int32_t row : tree.order)
        places.emplace_back(row, place++);
    std::ranges::sort(places);
    for (const auto &[row, size] : runs) {
        const int begin = std::ranges::lower_bound(places, std::pair(row, 0))->second;
        tree.nodes.push_back({begin, begin + size});
    }
    return tree;
}

} // namespace latentlens
