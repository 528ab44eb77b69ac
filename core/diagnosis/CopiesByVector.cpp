// A vector shows a copy if it is far nearer to one training vector than to the rest. That also happens by
// chance where vectors are collapsed, coarse or nearly one-dimensional. But chance makes more near misses
// than matches, and copying makes none, so the near misses tell how far the matches can be trusted.
#include "core/diagnosis/Copies.h"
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

/// Whether a count is too high to be chance, where `expected` are expected by chance.
bool exceedsChance(std::int64_t count, double expected, double level)
{
    const auto seen = double(count);
    if (seen <= expected)
        return false;
    // The Poisson tail is at most its first term over one minus the ratio of the second to it.
    double logFirst = -expected;
    for (std::int64_t i = 1; i <= count; ++i)
        logFirst += std::log(expected / double(i));
    return std::exp(logFirst) / (1 - expected / (seen + 1)) < level;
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
                                    Evidence &evidence, int set)
{
    const NeighbourIndex index(trainingKeys, {}, nullptr, evidence.silent);
    const Neighbours close = index.search(keys, {.radius = radius}, evidence.silent);
    std::vector<std::int32_t> rows = firstRows(keys.rows());
    std::erase_if(rows, [&](std::int32_t row) { return close.all[row].row == noRow; });
    const Neighbours around = index.search(gatherRows(keys, rows), {compared}, evidence.silent);

    const Vectors &vectors = evidence.table(set).vectors;
    std::vector<ClosePair> pairs;
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
        ClosePair pair{rows[i], noRow, HUGE_VAL, 0};
        for (const Neighbour &other :
             around.of(i).first(std::min<std::size_t>(compared, trainingKeys.rows()))) {
            const double distance = std::sqrt(kernels().exactSquaredDistance(
                vectors.row(pair.row).data(), evidence.table(0).vectors.row(other.row).data(),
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
std::vector<ClosePair> closePairs(Evidence &evidence, int set, double radius)
{
    const Vectors &vectors = evidence.table(set).vectors;
    const Vectors &training = evidence.table(0).vectors;
    if (vectors.cols() <= BoxTree::mostDimensions)
        return closePairsBy(vectors, training, radius, evidence, set);
    const RowMatrixD axes = orthonormalised(randomDirections(sketchDimensions, vectors.cols()));
    const Eigen::RowVectorXd origin = training.row(0).cast<double>();
    return closePairsBy(projectRows(vectors, origin, axes, evidence.silent),
                        projectRows(training, origin, axes, evidence.silent), radius, evidence, set);
}

} // namespace

bool addCopiesByVector(Evidence &evidence, int set, std::vector<Copy> &copies)
{
    const double spread = spreadOf(evidence.scores[0].distances);
    if (!(spread > 0))
        return false;
    std::vector<ClosePair> pairs = closePairs(evidence, set, nearMissRadius * spread);
    std::set<std::int32_t> crowds;
    std::size_t doubtfulRows = std::erase_if(pairs, [&](const ClosePair &pair) {
        const bool crowded = pair.rest <= crowdRadius * spread;
        if (crowded)
            crowds.insert(pair.trainingRow);
        return crowded;
    });

    // Equal coarse vectors may have been some way apart before they were rounded.
    const double blur = pairs.empty() ? 0 : resolutionOf(evidence.table(0).vectors) / 10;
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
                copies.push_back({pair.row, pair.trainingRow});
        }
        return true;
    }
    doubtfulRows += nearMisses;
    return 20 * doubtfulRows <= std::size_t(evidence.table(set).vectors.rows());
}

} // namespace latentlens
