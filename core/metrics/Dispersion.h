#pragma once

#include "core/base/Progress.h"
#include "core/metrics/algebra/LabelledVectors.h"

#include <vector>

namespace latentlens {

enum class CentroidRule { AllSamples, CorrectSamples };

struct Centroids
{
    RowMatrixD means; ///< One row a class, undefined where the count is 0.
    std::vector<std::int64_t> counts;
};

Centroids computeCentroids(const LabelledVectors &training, int classCount, CentroidRule rule);

/// From each row to the centroid of its true class; undefined without a label or a centroid.
std::vector<float> centroidDistances(const LabelledVectors &set, const Centroids &centroids);

struct Dispersion
{
    std::int64_t count = 0;
    double accuracy = undefined;
    double lscd = undefined;
    /// Over the training set's LSCD, with its 95% bootstrap interval.
    double ratio = undefined;
    double ratioLow = undefined;
    double ratioHigh = undefined;
};

struct SetDispersion
{
    /// Its LSCD is the plain mean over the classes that have one. Its ratio compares the two means over the
    /// same classes. Count and accuracy are over all rows, and all labelled rows.
    Dispersion overall;
    int classesCovered = 0;
    std::vector<Dispersion> perClass;
};

/// A set's labels and predictions with its centroidDistances().
struct LabelledDistances
{
    std::span<const float> distances;
    std::span<const int> labels;
    std::span<const int> predictions;
};

/// For the training set itself, pass the same spans twice: its ratio is 1 and has no interval.
SetDispersion scoreDispersion(const LabelledDistances &set, const LabelledDistances &training, int classCount,
                              std::uint64_t seed, Progress &progress = Progress::none());

} // namespace latentlens
