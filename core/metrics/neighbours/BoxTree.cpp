#include "core/metrics/neighbours/BoxTree.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace latentlens {
namespace {

constexpr int block = Kernels::block;

/// The second half starts here. The first is made of whole leaves.
std::int64_t middleOf(Positions positions)
{
    const std::int64_t leaves = (positions.size() + block - 1) / block;
    return positions.begin + (leaves + 1) / 2 * block;
}

/// Judged from a few rows: a poor choice costs only speed.
int mostVariedDimension(const References &references, Positions positions)
{
    std::array<float, BoxTree::mostDimensions> sums{};
    std::array<float, BoxTree::mostDimensions> squares{};
    const float *origin = references.vectorOf(references.rows[positions.begin]);
    const std::int64_t step = positions.size() / 32;
    for (int i = 0; i < 32; ++i) {
        const float *vector = references.vectorOf(references.rows[positions.begin + i * step]);
        for (int d = 0; d < references.dimensions; ++d) {
            sums[d] += vector[d] - origin[d];
            squares[d] += (vector[d] - origin[d]) * (vector[d] - origin[d]);
        }
    }
    for (int d = 0; d < references.dimensions; ++d)
        squares[d] -= sums[d] * sums[d] / 32;
    return int(std::max_element(squares.begin(), squares.begin() + references.dimensions) - squares.begin());
}

std::uint64_t orderedBits(float value)
{
    const auto bits = std::bit_cast<std::int32_t>(value);
    return std::uint32_t(bits) ^ (std::uint32_t(bits >> 31) | 0x80000000U);
}

/// std::nth_element for distinct keys, without its branch on each one, which cannot be predicted.
void partitionAt(std::span<std::uint64_t> keys, std::size_t place)
{
    // After many poor pivots, the library's version keeps the time bounded.
    for (int round = 0; round < 40 && keys.size() > 4; ++round) {
        const auto [low, high] = std::minmax(keys[keys.size() / 4], keys[keys.size() / 2]);
        const std::uint64_t pivot = std::clamp(keys[3 * keys.size() / 4], low, high);
        std::size_t below = 0;
        for (std::uint64_t &slot : keys) {
            const std::uint64_t key = std::exchange(slot, keys[below]);
            keys[below] = key;
            below += key < pivot;
        }
        if (below == place)
            return;
        keys = place < below ? keys.first(below) : keys.subspan(below);
        place -= place < below ? 0 : below;
    }
    std::nth_element(keys.begin(), keys.begin() + std::ptrdiff_t(place), keys.end());
}

void split(References &references, Positions positions)
{
    const int dimension = mostVariedDimension(references, positions);
    const std::span rows = std::span(references.rows).subspan(positions.begin, positions.size());
    std::vector<std::uint64_t> keys(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
        keys[i] = orderedBits(references.vectorOf(rows[i])[dimension]) << 32 | std::uint32_t(rows[i]);
    partitionAt(keys, middleOf(positions) - positions.begin);
    for (std::size_t i = 0; i < rows.size(); ++i)
        rows[i] = std::int32_t(keys[i]);
}

std::vector<Positions> halves(std::span<const Positions> parts)
{
    std::vector<Positions> result;
    for (const Positions &part : parts) {
        if (part.size() > block)
            result.insert(result.end(), {{part.begin, middleOf(part)}, {middleOf(part), part.end}});
        else
            result.push_back(part);
    }
    return result;
}

void splitToLeaves(References &references, Positions positions)
{
    if (positions.size() <= block)
        return;
    split(references, positions);
    splitToLeaves(references, {positions.begin, middleOf(positions)});
    splitToLeaves(references, {middleOf(positions), positions.end});
}

/// Large parts are halved a level at a time, so that the threads share them. One thread finishes a small one.
void sortIntoLeaves(References &references, Progress &progress)
{
    const auto isSmall = [](Positions part) { return part.size() <= 8192; };
    std::vector<Positions> parts;
    for (int index = 0; index <= references.classCount(); ++index)
        parts.push_back(references.group(index));
    while (!parts.empty()) {
        parallelFor(std::ssize(parts), 1, [&](std::int64_t i, std::int64_t) {
            progress.checkpoint();
            (isSmall(parts[i]) ? splitToLeaves : split)(references, parts[i]);
        });
        std::erase_if(parts, isSmall);
        parts = halves(parts);
    }
}

std::uint32_t firstBits(std::int64_t count)
{
    return std::uint32_t((std::uint64_t(1) << count) - 1);
}

} // namespace

BoxTree::BoxTree(References &references, Progress &progress)
    : m_references(references)
    , m_dimensions(references.dimensions)
    , m_topCount(references.classCount() / block + 1)
    , m_nodes(m_topCount)
{
    sortIntoLeaves(references, progress);
    for (int index = 0; index <= references.classCount(); ++index) {
        const Subtree root = layOut(references.group(index));
        Node &top = m_nodes[index / block];
        top.children[top.childCount++] = root;
    }
    m_boxes.resize(m_nodes.size() * 2 * block * m_dimensions);
    m_points.resize(m_leafCount * block * m_dimensions);
    // A node's boxes are made from those of its children, so they go first.
    std::vector<Subtree> roots;
    for (std::int64_t top = 0; top < m_topCount; ++top)
        roots.append_range(std::span(m_nodes[top].children).first(m_nodes[top].childCount));
    parallelFor(std::ssize(roots), 1, [&](std::int64_t root, std::int64_t) { fillBelow(roots[root]); });
    for (std::int64_t top = 0; top < m_topCount; ++top)
        fill(top);
}

BoxTree::Subtree BoxTree::layOut(Positions positions)
{
    if (positions.size() <= block)
        return {positions, positions.size() > 0 ? m_leafCount++ : 0};
    // The odd levels go to the top, so that the many lowest nodes are full.
    const int levels = std::bit_width(std::uint64_t(positions.size() - 1) / block);
    std::vector<Positions> parts{positions};
    for (int level = 0; level <= (levels - 1) % 5; ++level)
        parts = halves(parts);
    Node node;
    for (const Positions &part : parts)
        node.children[node.childCount++] = layOut(part);
    m_nodes.push_back(node);
    return {positions, std::ssize(m_nodes) - 1};
}

void BoxTree::fillBelow(const Subtree &subtree)
{
    if (subtree.positions.size() <= block)
        return;
    for (int child = 0; child < m_nodes[subtree.index].childCount; ++child)
        fillBelow(m_nodes[subtree.index].children[child]);
    fill(subtree.index);
}

void BoxTree::fill(std::int64_t node)
{
    float *boxes = m_boxes.data() + node * 2 * block * m_dimensions;
    for (int child = 0; child < m_nodes[node].childCount; ++child) {
        const auto &[positions, index] = m_nodes[node].children[child];
        std::array<float, mostDimensions> low;
        std::array<float, mostDimensions> high;
        low.fill(HUGE_VALF);
        high.fill(-HUGE_VALF);
        if (positions.size() > block) {
            const float *inner = boxesOf(index);
            for (int d = 0; d < m_dimensions; ++d) {
                low[d] = std::ranges::min(std::span(inner + d * block, m_nodes[index].childCount));
                high[d] = std::ranges::max(
                    std::span(inner + (m_dimensions + d) * block, m_nodes[index].childCount));
            }
        }
        for (std::int64_t i = 0; i < positions.size() && positions.size() <= block; ++i) {
            const float *vector = m_references.vectorOf(m_references.rows[positions.begin + i]);
            for (int d = 0; d < m_dimensions; ++d) {
                low[d] = std::min(low[d], vector[d]);
                high[d] = std::max(high[d], vector[d]);
                m_points[(index * m_dimensions + d) * block + i] = vector[d];
            }
        }
        for (int d = 0; d < m_dimensions; ++d) {
            boxes[d * block + child] = low[d];
            boxes[(m_dimensions + d) * block + child] = high[d];
        }
    }
}

void BoxTree::search(const Allowed &allowed, Collector &collector) const
{
    // With many classes, the top node that holds the nearest of them goes first.
    struct Top
    {
        float distance;
        std::uint32_t wanted;
        std::int64_t node;
    };
    thread_local std::vector<Top> tops;
    tops.clear();
    for (std::int64_t node = 0; node < m_topCount; ++node) {
        const Node &top = m_nodes[node];
        if (top.children[top.childCount - 1].positions.end <= allowed.range.begin)
            continue;
        if (top.children[0].positions.begin >= allowed.range.end)
            break;
        std::uint32_t wanted = 0;
        for (int child = 0; child < top.childCount; ++child) {
            const Positions &positions = top.children[child].positions;
            wanted |= std::uint32_t(positions.size() > 0 && allowed.contains(positions.begin)) << child;
        }
        if (m_topCount == 1)
            return visit(node, wanted, collector);
        float distances[block];
        wanted &= m_kernels.boxesWithin(collector.query(), boxesOf(node), m_dimensions, collector.limit(),
                                        distances);
        if (wanted != 0)
            tops.push_back({distances[m_kernels.leastOf(wanted, distances)], wanted, node});
    }
    std::ranges::sort(tops, {}, &Top::distance);
    for (const Top &top : tops) {
        if (top.distance <= collector.limit())
            visit(top.node, top.wanted, collector);
    }
}

void BoxTree::visit(std::int64_t node, std::uint32_t wanted, Collector &collector) const
{
    float distances[block];
    wanted &=
        m_kernels.boxesWithin(collector.query(), boxesOf(node), m_dimensions, collector.limit(), distances);
    // Nearest first, which shrinks the limit soonest and ends at the first box beyond it.
    while (wanted != 0) {
        const int child = m_kernels.leastOf(wanted, distances);
        wanted &= ~(1U << child);
        if (distances[child] * Kernels::leastShare > collector.limit())
            return;
        const Subtree &subtree = m_nodes[node].children[child];
        if (subtree.positions.size() <= block)
            scanLeaf(subtree, collector);
        else
            visit(subtree.index, firstBits(m_nodes[subtree.index].childCount), collector);
    }
}

void BoxTree::scanLeaf(const Subtree &leaf, Collector &collector) const
{
    float distances[block];
    const float *points = m_points.data() + leaf.index * block * m_dimensions;
    std::uint32_t near =
        firstBits(leaf.positions.size()) &
        m_kernels.pointsWithin(collector.query(), points, m_dimensions, collector.limit(), distances);
    for (; near != 0; near &= near - 1) {
        const int point = std::countr_zero(near);
        if (distances[point] <= collector.limit())
            collector.offer(m_references.rows[leaf.positions.begin + point]);
    }
}

std::int64_t BoxTree::locate(const float *query) const
{
    float distances[block];
    const auto nearestChild = [&](std::int64_t node) {
        m_kernels.boxesWithin(query, boxesOf(node), m_dimensions, 0, distances);
        return m_kernels.leastOf(firstBits(m_nodes[node].childCount), distances);
    };
    Subtree subtree;
    float least = HUGE_VALF;
    for (std::int64_t node = 0; node < m_topCount; ++node) {
        if (const int child = nearestChild(node); distances[child] < least) {
            least = distances[child];
            subtree = m_nodes[node].children[child];
        }
    }
    while (subtree.positions.size() > block)
        subtree = m_nodes[subtree.index].children[nearestChild(subtree.index)];
    return subtree.positions.begin;
}

} // namespace latentlens
