#include "core/metrics/umap/FuzzyGraph.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens {
namespace {

/// The vertex itself is among its neighbours, unless that many equal vectors come before it.
std::vector<Edge> edgesFrom(std::int32_t vertex, std::span<const Neighbour> found)
{
    std::vector<Neighbour> others(std::from_range, found);
    std::erase_if(others, [&](const Neighbour &other) { return other.row == vertex; });
    others.resize(found.size() - 1);
    const auto nearest =
        std::ranges::find_if(others, [](const Neighbour &other) { return other.distance > 0; });
    return memberships(others, nearest == others.end() ? 0 : nearest->distance, int(found.size()));
}

} // namespace

std::vector<Edge> memberships(std::span<const Neighbour> neighbours, double nearest, int k)
{
    double mean = 0;
    for (const Neighbour &neighbour : neighbours)
        mean += neighbour.distance / double(neighbours.size());
    // The sum is convex in the rate, so Newton's steps from 0 rise to the answer and never pass it.
    std::vector<Edge> edges(neighbours.size());
    const double steepest = 1000 / mean;
    double rate = 0;
    for (int step = 0; step < 32; ++step) {
        double excess = -std::log2(k);
        double slope = 0;
        for (std::size_t i = 0; i < edges.size(); ++i) {
            const double gap = std::max(0.0, neighbours[i].distance - nearest);
            edges[i] = {neighbours[i].row, std::exp(float(-gap * rate))};
            excess += edges[i].weight;
            slope += gap * edges[i].weight;
        }
        if (excess < 1e-3 || slope == 0 || rate == steepest)
            break;
        rate = std::min(steepest, rate + excess / slope);
    }
    return edges;
}

FuzzyGraph fuzzyUnion(const Neighbours &neighbours, Progress &progress)
{
    const std::int64_t count = std::ssize(neighbours.all) / neighbours.k;
    const int degree = neighbours.k - 1;
    std::vector<Edge> directed(count * degree);
    parallelFor(count, 2048, [&](std::int64_t begin, std::int64_t end) {
        progress.checkpoint();
        for (std::int64_t vertex = begin; vertex < end; ++vertex)
            std::ranges::copy(edgesFrom(std::int32_t(vertex), neighbours.of(vertex)),
                              directed.begin() + vertex * degree);
    });

    // Twice through the same edges: to count those of each vertex, and to write them.
    const auto forEachEdge = [&](const auto &take) {
        for (std::int32_t vertex = 0; vertex < count; ++vertex) {
            for (const Edge &edge : std::span(directed).subspan(std::int64_t(vertex) * degree, degree)) {
                const std::span back =
                    std::span(directed).subspan(std::int64_t(edge.target) * degree, degree);
                const auto reverse = std::ranges::find(back, vertex, &Edge::target);
                if (reverse == back.end()) {
                    take(vertex, edge);
                    take(edge.target, Edge{vertex, edge.weight});
                } else {
                    take(vertex, Edge{edge.target, 1 - (1 - edge.weight) * (1 - reverse->weight)});
                }
            }
        }
    };
    FuzzyGraph graph{std::vector<std::int64_t>(count + 1)};
    forEachEdge([&](std::int32_t from, const Edge &) { ++graph.starts[from + 1]; });
    std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
    graph.edges.resize(graph.starts.back());
    std::vector<std::int64_t> next = graph.starts;
    forEachEdge([&](std::int32_t from, const Edge &edge) { graph.edges[next[from]++] = edge; });
    return graph;
}

} // namespace latentlens
