#pragma once

#include "core/metrics/Dispersion.h"

namespace latentlens {

struct ConfusionCell
{
    int label = 0;
    int prediction = 0;
    std::int64_t count = 0;

    bool operator==(const ConfusionCell &) const = default;
};

/// The cells that are not empty, by label and then prediction. Rows that lack either are left out.
std::vector<ConfusionCell> confusionMatrix(std::span<const int> labels, std::span<const int> predictions);

/// Between the centroids of the given classes, or of all if none is given. NaN for a class without one.
RowMatrix distancesBetweenCentroids(const Centroids &centroids, std::span<const int> classes = {});

/// Every class: first by its errors beyond the set's rate, then by errors and overlap. Those without samples
/// come last.
std::vector<int> classesThatMatter(const SetDispersion &figures);

/// Equal bins with round edges. A bin includes its lower edge, and the last its upper edge too.
struct HistogramBins
{
    double low = 0;
    double width = 1;
    int count = 0; ///< 0 if no value was finite.

    double edge(int index) const { return low + width * index; }
    /// -1 for a value that is outside or undefined.
    int binOf(float value) const;
    std::vector<std::int64_t> tally(std::span<const float> values) const;
};

/// About `wanted` bins that hold every finite value of all the series.
HistogramBins sharedBins(std::span<const std::span<const float>> series, int wanted = 30);

/// Every row once, so that any prefix is a random sample with the classes in proportion. One row of each
/// class comes first, so that no small class is lost. Rows without a label form one more class.
std::vector<std::int32_t> stratifiedOrder(std::span<const int> labels, std::uint64_t seed);

} // namespace latentlens
