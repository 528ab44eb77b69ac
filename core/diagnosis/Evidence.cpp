#include "core/diagnosis/Evidence.h"

#include <cmath>

namespace latentlens {
namespace {

std::vector<int> classesWithCentroids(const Centroids &centroids)
{
    std::vector<int> classes = firstRows(std::ssize(centroids.counts));
    std::erase_if(classes, [&](int label) { return centroids.counts[label] == 0; });
    return classes;
}

} // namespace

Evidence::Evidence(const DiagnosedSet &set, const DiagnosedSet &training, const Centroids &centroids,
                   NeighbourEngine *engine, Progress &progress)
    : set(set)
    , training(training)
    , centroids(centroids)
    , setRows(set.rows.labels)
    , trainingRows(training.rows.labels)
    , centroidVectors(gatherRows(RowMatrix(centroids.means.cast<float>()), classesWithCentroids(centroids)))
    , centroidClasses(classesWithCentroids(centroids))
    , centroidIndex(centroidVectors, centroidClasses)
    , engine(engine)
    , progress(progress)
{
}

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

} // namespace latentlens
