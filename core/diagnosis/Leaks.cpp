// A vector shows a leak if it is far nearer to one training vector than to the rest. That also happens by
// chance where vectors are collapsed, coarse or nearly one-dimensional. But chance makes more near misses
// than matches, and copying makes none, so the near misses tell how far the matches can be trusted.
#include "core/diagnosis/Detector.h"
#include "core/diagnosis/Evidence.h"
#include "core/metrics/algebra/PrincipalAxes.h"
#include "core/metrics/neighbours/BoxTree.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace latentlens {
namespace {

/// The fourth stands for the rest, since training may hold an image more than once.
constexpr int compared = 4;
/// Shares of the mean distance from a training vector to its centroid.
constexpr double nearMissRadius = 1e-2;
constexpr double matchRadius = 1e-3;
constexpr double crowdRadius = 1e-5;
/// Ratios of the nearest distance to the fourth nearest.
constexpr double nearMissRatio = 1e-1;
constexpr double matchRatios[] = {1e-2, 1e-4};
constexpr int sketchDimensions = 12;

struct ClosePair
{
    std::int32_t row;
    std::int32_t trainingRow;
    double nearest;
    double rest;
};

std::vector<Leak> leaksByHash(std::span<const std::uint64_t> hashes,
                              std::span<const std::uint64_t> trainingHashes)
{
    using Entry = std::pair<std::uint64_t, std::int32_t>;
    std::vector<Entry> known;
    for (std::int32_t row = 0; !hashes.empty() && row < std::ssize(trainingHashes); ++row) {
        if (trainingHashes[row] != 0)
            known.emplace_back(trainingHashes[row], row);
    }
    std::ranges::sort(known);
    std::vector<Leak> leaks;
    for (std::int32_t row = 0; row < std::ssize(hashes); ++row) {
        const auto found = std::ranges::lower_bound(known, Entry(hashes[row], 0));
        if (found != known.end() && found->first == hashes[row])
            leaks.push_back({row, found->second, true});
    }
    return leaks;
}

double spreadOf(std::span<const float> distances)
{
    double sum = 0;
    double count = 0;
    for (const float distance : distances) {
        if (!std::isnan(distance)) {
            sum += distance;
            ++count;
        }
    }
    return sum / count;
}

/// The step of quantised vectors, judged from their most varied element, or 0 for continuous ones.
double resolutionOf(const RowsView &vectors)
{
    const Eigen::Index taken = std::min<Eigen::Index>(vectors.rows(), 2048);
    std::vector<float> finest;
    for (Eigen::Index d = 0; d < vectors.cols() && 2 * std::ssize(finest) <= taken; ++d) {
        std::vector<float> values(taken);
        for (Eigen::Index i = 0; i < taken; ++i)
            values[i] = vectors(i * vectors.rows() / taken, d);
        std::ranges::sort(values);
        values.erase(std::ranges::unique(values).begin(), values.end());
        if (values.size() > finest.size())
            finest = std::move(values);
    }
    if (2 * std::ssize(finest) > taken)
        return 0;
    double step = HUGE_VAL;
    for (std::size_t i = 1; i < finest.size(); ++i)
        step = std::min(step, double(finest[i]) - finest[i - 1]);
    return step;
}

/// The rows that have a training row within the radius, sought among the vectors or among their sketches.
std::vector<ClosePair> closePairsBy(const RowsView &keys, const RowsView &trainingKeys, double radius,
                                    const Evidence &evidence)
{
    const NeighbourIndex index(trainingKeys, {}, nullptr, evidence.progress);
    const Neighbours close = index.search(keys, {.radius = radius}, evidence.progress);
    std::vector<std::int32_t> rows = firstRows(keys.rows());
    std::erase_if(rows, [&](std::int32_t row) { return close.all[row].row == noRow; });
    const Neighbours around = index.search(gatherRows(keys, rows), {compared}, evidence.progress);

    const RowsView &vectors = evidence.set.rows.vectors;
    std::vector<ClosePair> pairs;
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
        ClosePair pair{rows[i], noRow, HUGE_VAL, 0};
        for (const Neighbour &other :
             around.of(i).first(std::min<std::size_t>(compared, trainingKeys.rows()))) {
            const double distance = std::sqrt(kernels().exactSquaredDistance(
                vectors.row(pair.row).data(), evidence.training.rows.vectors.row(other.row).data(),
                vectors.cols()));
            pair.rest = std::max(pair.rest, distance);
            if (distance < pair.nearest) {
                pair.nearest = distance;
                pair.trainingRow = other.row;
            }
        }
        if (pair.nearest <= radius)
            pairs.push_back(pair);
    }
    return pairs;
}

/// In many dimensions, a few random orthogonal axes find the close pairs: they shorten every distance.
std::vector<ClosePair> closePairs(const Evidence &evidence, double radius)
{
    const RowsView &vectors = evidence.set.rows.vectors;
    const RowsView &training = evidence.training.rows.vectors;
    if (vectors.cols() <= BoxTree::mostDimensions)
        return closePairsBy(vectors, training, radius, evidence);
    const RowMatrixD axes = orthonormalised(randomDirections(sketchDimensions, vectors.cols()));
    const Eigen::RowVectorXd origin = training.row(0).cast<double>();
    return closePairsBy(projectRows(vectors, origin, axes, evidence.progress),
                        projectRows(training, origin, axes, evidence.progress), radius, evidence);
}

/// Returns whether vectors can show leaks at all.
bool addLeaksByVector(const Evidence &evidence, std::vector<Leak> &leaks)
{
    const double spread = spreadOf(evidence.training.distances);
    if (!(spread > 0))
        return false;
    std::vector<ClosePair> pairs = closePairs(evidence, nearMissRadius * spread);
    std::set<std::int32_t> crowds;
    std::size_t doubtfulRows = std::erase_if(pairs, [&](const ClosePair &pair) {
        const bool crowded = pair.rest <= crowdRadius * spread;
        if (crowded)
            crowds.insert(pair.trainingRow);
        return crowded;
    });

    // Equal coarse vectors may have been some way apart before they were rounded.
    const double blur = pairs.empty() ? 0 : resolutionOf(evidence.training.rows.vectors) / 10;
    const auto within = [&](double ratio, double radius) {
        return [=](const ClosePair &pair) {
            return pair.nearest <= radius * spread && std::max(pair.nearest, blur) <= ratio * pair.rest;
        };
    };
    const std::int64_t nearMisses = std::ranges::count_if(pairs, within(nearMissRatio, nearMissRadius)) -
                                    std::ranges::count_if(pairs, within(matchRatios[0], matchRadius));
    for (const double ratio : matchRatios) {
        // Chance is kindest in one dimension, where its matches are in proportion to the ratio.
        const double byChance = 2 * (double(nearMisses) * ratio / nearMissRatio + double(crowds.size()));
        const auto matches = within(ratio, matchRadius);
        if (!exceedsChance(std::ranges::count_if(pairs, matches), byChance, 1e-2))
            continue;
        for (const ClosePair &pair : pairs) {
            if (matches(pair))
                leaks.push_back({pair.row, pair.trainingRow, false});
        }
        return true;
    }
    doubtfulRows += nearMisses;
    return 20 * doubtfulRows <= std::size_t(evidence.set.rows.vectors.rows());
}

} // namespace

void findLeaks(const Evidence &evidence, Diagnosis &diagnosis)
{
    std::vector<Leak> &leaks = diagnosis.leaks;
    leaks = leaksByHash(evidence.set.hashes, evidence.training.hashes);
    diagnosis.vectorsShowLeaks = addLeaksByVector(evidence, leaks);
    // A row that was found both ways keeps the pairing by its hash.
    std::ranges::stable_sort(leaks, {}, &Leak::row);
    leaks.erase(std::ranges::unique(leaks, {}, &Leak::row).begin(), leaks.end());

    const std::span<const int> labels = evidence.set.rows.labels;
    for (const Leak &leak : leaks) {
        if (!labels.empty() && labels[leak.row] >= 0 && labels[leak.row] < evidence.classCount())
            diagnosis.perClass[labels[leak.row]].leaks.push_back(leak);
    }
}

Detector leakDetector()
{
    const auto detect = [](const ExaminedSet &set) {
        std::vector<int> rows;
        std::ranges::transform(set.diagnosis.leaks, std::back_inserter(rows), &Leak::row);
        return set.byClass(rows, "is in the training set too", "are in the training set too");
    };
    const auto obstacle = [](const ExaminedSet &set) -> std::string {
        return set.diagnosis.vectorsShowLeaks || !set.table.pixelHashes.empty()
                   ? ""
                   : "Different samples get equal vectors here, and there are no images to compare.";
    };
    return {"leaks", "Leaks", "Samples that are also in the training set.", detect, obstacle};
}

} // namespace latentlens
