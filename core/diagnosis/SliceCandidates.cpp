#include "core/diagnosis/SliceCandidates.h"

#include "core/base/Parallel.h"
#include "core/diagnosis/SetImages.h"
#include "core/metrics/WardTree.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

using Source = SliceCandidates::Source;

constexpr int smallestSlice = 10;
constexpr int smallestRest = 5;
constexpr int mostSliceLeaves = 400;
/// In standard deviations. Cutting one bell curve in two gives about 3.
constexpr double leastSeparation = 4.5;
constexpr std::array tailShares{0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5};

void addClusters(SliceCandidates &found, const RowsView &vectors, std::span<const std::vector<int>> classes,
                 Evidence &evidence)
{
    std::vector<WardTree> trees(classes.size());
    parallelFor(std::ssize(classes), 1, [&](std::int64_t label, std::int64_t) {
        evidence.progress.checkpoint();
        if (std::ssize(classes[label]) >= 2 * std::int64_t(smallestSlice))
            trees[label] =
                wardTree(vectors, classes[label], mostSliceLeaves, RandomStream(evidence.seed, label));
    });
    for (int label = 0; const WardTree &tree : trees) {
        const int first = int(found.orders.size());
        for (const WardTree::Node &node : tree.nodes) {
            if (node.size() >= smallestSlice && 2 * std::int64_t(node.size()) <= std::ssize(tree.order))
                found.all.push_back({Source::Cluster, first + node.begin, first + node.end, label});
        }
        found.orders.append_range(tree.order);
        ++label;
    }
}

void addValues(SliceCandidates &found, const SampleColumn &groups, std::vector<int> rows, int label)
{
    const auto groupOf = [&](int row) { return groups.codes[row]; };
    std::ranges::stable_sort(rows, {}, groupOf);
    for (auto next = rows.begin(); next != rows.end();) {
        const auto run = std::ranges::equal_range(rows, groupOf(*next), {}, groupOf);
        if (std::ssize(run) >= smallestSlice && std::ssize(rows) - std::ssize(run) >= smallestRest) {
            const int first = int(found.orders.size());
            found.orders.append_range(run);
            found.all.push_back(
                {Source::Column, first, int(found.orders.size()), label, groups.text(*next), groups.name});
        }
        next = run.end();
    }
}

/// Where sorted values fall into two groups that are clearly apart, or 0.
int cutBetweenGroups(std::span<const float> sorted)
{
    std::vector<Eigen::Array2d> before{{0, 0}};
    for (const double value : sorted)
        before.emplace_back(before.back() + Eigen::Array2d(value, value * value));
    const int count = int(sorted.size());
    std::pair best{leastSeparation, 0};
    for (int cut = smallestSlice; cut <= count - smallestSlice; ++cut) {
        const Eigen::Array2d low = before[cut] / cut;
        const Eigen::Array2d high = (before.back() - before[cut]) / (count - cut);
        const double variance = (low[1] - low[0] * low[0] + high[1] - high[0] * high[0]) / 2;
        if (sorted[cut] > sorted[cut - 1])
            best = std::max(best, {(high[0] - low[0]) / std::sqrt(std::max(variance, 1e-12)), cut});
    }
    return best.second;
}

void addTails(SliceCandidates &found, const ImageProperty &property, std::vector<int> rows, int label)
{
    const int count = int(rows.size());
    if (count < 2 * smallestSlice)
        return;
    const auto valueOf = [&](int row) { return property.values[row]; };
    std::ranges::stable_sort(rows, {}, valueOf);
    const int first = int(found.orders.size());
    found.orders.append_range(rows);
    if (const int cut = property.isSeen ? cutBetweenGroups(gather<float>(property.values, rows)) : 0;
        cut > 0) {
        const bool isHigh = 2 * cut > count;
        found.all.push_back({Source::Property,
                             first + (isHigh ? cut : 0),
                             first + (isHigh ? count : cut),
                             label,
                             isHigh ? property.high : property.low,
                             {},
                             true});
    }
    std::array<int, 2> last{};
    const auto add = [&](bool isHigh, int size) {
        if (size >= smallestSlice && 2 * size <= count && std::exchange(last.at(isHigh), size) != size)
            found.all.push_back({Source::Property, first + (isHigh ? count - size : 0),
                                 first + (isHigh ? count : size), label,
                                 isHigh ? property.high : property.low});
    };
    for (const double share : tailShares) {
        // Equal values stay together.
        const int size = std::max(smallestSlice, int(share * count));
        add(false, int(std::ranges::lower_bound(rows, valueOf(rows[size]), {}, valueOf) - rows.begin()));
        add(true,
            int(rows.end() - std::ranges::upper_bound(rows, valueOf(rows[count - size - 1]), {}, valueOf)));
    }
}

} // namespace

SliceCandidates sliceCandidates(Evidence &evidence, int set, std::span<const std::vector<int>> classes)
{
    const SampleTable &table = evidence.table(set);
    SliceCandidates found;
    addClusters(found, evidence.features(set), classes, evidence);
    if (table.logits.rows() > 0)
        addClusters(found, table.logits, classes, evidence);
    std::vector<int> whole;
    for (const std::vector<int> &rows : classes)
        whole.append_range(rows);
    const auto inEachClassAndAcross = [&](const auto &add, const auto &source) {
        evidence.progress.checkpoint();
        for (int label = 0; label < std::ssize(classes); ++label)
            add(found, source, classes[label], label);
        add(found, source, whole, noClass);
    };
    for (const SampleColumn &column : table.columns)
        inEachClassAndAcross(addValues, groupsOf(column));
    for (const ImageProperty &property : imagePropertiesOf(evidence, set).all)
        inEachClassAndAcross(addTails, property);
    return found;
}

} // namespace latentlens
