#include "core/metrics/umap/Descent.h"

#include "core/base/Parallel.h"
#include "core/base/Random.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace latentlens {
namespace {

/// The curve 1 / (1 + a d^2b) that fits a minimum distance of 0.1 and a spread of 1.
constexpr double curveA = 1.576943;
constexpr double curveB = 0.895061;
constexpr int negativeSamples = 5;
constexpr float longestStep = 4;
constexpr int placingEpochs = 30;

/// The gradients' factors, looked up by the leading bits of the squared distance, to within 2%. A power for
/// each pair would be most of the work.
class Forces
{
public:
    Forces()
    {
        for (std::uint32_t i = 0; i < size; ++i) {
            const double squared = std::bit_cast<float>((first + i) << droppedBits | 1U << (droppedBits - 1));
            const double power = curveA * std::pow(squared, curveB);
            m_pulls[i] = float(-2 * curveB * power / squared / (1 + power));
            m_pushes[i] = float(2 * curveB / ((0.001 + squared) * (1 + power)));
        }
    }

    LayoutPoint pull(const LayoutPoint &gap) const { return clipped(m_pulls[slotOf(gap)] * gap); }
    LayoutPoint push(const LayoutPoint &gap) const { return clipped(m_pushes[slotOf(gap)] * gap); }

private:
    static constexpr int droppedBits = 17;
    static constexpr std::uint32_t first = std::bit_cast<std::uint32_t>(0x1p-20F) >> droppedBits;
    static constexpr std::uint32_t size = (std::bit_cast<std::uint32_t>(0x1p14F) >> droppedBits) - first;

    static std::uint32_t slotOf(const LayoutPoint &gap)
    {
        return std::clamp(std::bit_cast<std::uint32_t>(gap.square().sum()) >> droppedBits, first,
                          first + size - 1) -
               first;
    }

    static LayoutPoint clipped(const LayoutPoint &step) { return step.min(longestStep).max(-longestStep); }

    std::array<float, size> m_pulls;
    std::array<float, size> m_pushes;
};

struct Epoch
{
    int index;
    float rate;
    std::span<const LayoutPoint> others;
};

LayoutPoint moved(LayoutPoint point, std::span<const Edge> edges, const Epoch &epoch, RandomStream &random)
{
    static const Forces forces;
    constexpr std::size_t chunk = 32;
    const auto elapsed = float(epoch.index);
    for (std::size_t first = 0; first < edges.size(); first += chunk) {
        // An edge is due in a share of the epochs equal to its weight. Listing them first spares the
        // branches.
        std::int32_t due[chunk];
        int dueCount = 0;
        for (const Edge &edge : edges.subspan(first, std::min(chunk, edges.size() - first))) {
            due[dueCount] = edge.target;
            dueCount += int((elapsed + 1) * edge.weight) != int(elapsed * edge.weight);
        }
        for (int i = 0; i < dueCount; ++i) {
            // Twice, since an edge is drawn from both its ends and each draw moves both.
            LayoutPoint step = 2 * forces.pull(point - epoch.others[due[i]]);
            // One draw seeds a multiplicative generator for the few samples.
            std::uint64_t fraction = random.next();
#pragma GCC unroll 5
            for (int sample = 0; sample < negativeSamples; ++sample) {
                step += forces.push(point - epoch.others[(fraction >> 32) * epoch.others.size() >> 32]);
                fraction *= 0xd1342543de82ef95;
            }
            point += epoch.rate * step;
        }
    }
    return point;
}

} // namespace

void optimiseLayout(const FuzzyGraph &graph, std::vector<LayoutPoint> &points, std::uint64_t seed,
                    Progress &progress)
{
    const std::int64_t count = graph.vertexCount();
    const int epochs = count <= 10'000 ? 500 : 200;
    std::vector<LayoutPoint> next(count);
    for (int index = 0; index < epochs; ++index) {
        progress.step("Laying out UMAP", index, epochs);
        const Epoch epoch{index, 1 - float(index) / float(epochs), points};
        parallelFor(count, 1024, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t vertex = begin; vertex < end; ++vertex) {
                RandomStream random(seed, (index + 1) * count + vertex);
                next[vertex] = moved(points[vertex], graph.of(vertex), epoch, random);
            }
        });
        points.swap(next);
    }
    progress.report("Laying out UMAP", epochs, epochs);
}

LayoutPoint placePoint(std::span<const Edge> edges, std::span<const LayoutPoint> fixed, std::uint64_t seed)
{
    // The mean of the neighbours could fall into the void between two clusters.
    LayoutPoint point = fixed[edges.front().target];
    RandomStream random(seed);
    for (int index = 0; index < placingEpochs; ++index)
        point = moved(point, edges, {index, 0.25F * (1 - float(index) / placingEpochs), fixed}, random);
    return point;
}

} // namespace latentlens
