#pragma once

#include "core/base/Progress.h"
#include "core/metrics/Proportion.h"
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

/// Each row's distance over that to the nearest other centroid. Above 1, it lies nearer to another class.
std::vector<float> centroidOverlaps(const LabelledVectors &set, std::span<const float> distances,
                                    const Centroids &centroids, Progress &progress = Progress::none());

struct Dispersion
{
    std::int64_t count = 0;
    double accuracy = undefined;
    double lscd = undefined;
    /// Over the training set's LSCD, with its 95% bootstrap interval.
    double ratio = undefined;
    double ratioLow = undefined;
    double ratioHigh = undefined;
    double overlap = undefined;
    double precision = undefined; ///< Of the labelled samples that are taken for the class.
    std::int64_t judged = 0;      ///< The samples with a label and a prediction.
    std::int64_t right = 0;
    int rival = noClass; ///< What a class is most often taken for. Ties go to the lower class.
    std::int64_t takenForRival = 0;

    std::int64_t errors() const { return judged - right; }
    ShareInterval accuracyInterval() const { return wilsonInterval(right, judged); }
};

struct SetDispersion
{
    /// Its LSCD, overlap and precision are plain means over the classes that have one. Its ratio compares
    /// the two means over the same classes. Count and accuracy are over all rows, and all labelled rows.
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
    std::span<const float> overlaps; ///< May be empty.
};

/// For the training set itself, pass the same spans twice: its ratio is 1 and has no interval.
SetDispersion scoreDispersion(const LabelledDistances &set, const LabelledDistances &training, int classCount,
                              std::uint64_t seed, Progress &progress = Progress::none());

} // namespace latentlens
