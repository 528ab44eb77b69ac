#include "core/metrics/Summaries.h"

#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/metrics/Prioritisation.h"
#include "core/metrics/algebra/ClassRows.h"

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

/// The least of 1, 2, 2.5 and 5 times a power of ten that is not below the value.
double roundWidth(double least)
{
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1.0, 2.0, 2.5, 5.0}) {
        if (factor * power >= least)
            return factor * power;
    }
    return 10 * power;
}

} // namespace

std::vector<ConfusionCell> confusionMatrix(std::span<const int> labels, std::span<const int> predictions)
{
    std::vector<ConfusionCell> cells;
    if (predictions.empty())
        return cells;
    const ClassRows classRows(labels);
    std::vector<std::int64_t> counts(std::ranges::max(predictions) + 1);
    for (int label = 0; label < classRows.classCount(); ++label) {
        std::vector<int> seen;
        for (const std::int32_t row : classRows.of(label)) {
            if (predictions[row] != noClass && counts[predictions[row]]++ == 0)
                seen.push_back(predictions[row]);
        }
        std::ranges::sort(seen);
        for (const int prediction : seen)
            cells.push_back({label, prediction, std::exchange(counts[prediction], 0)});
    }
    return cells;
}

RowMatrix distancesBetweenCentroids(const Centroids &centroids, std::span<const int> classes)
{
    const std::vector<int> all = firstRows(std::ssize(centroids.counts));
    if (classes.empty())
        classes = all;
    RowMatrix distances(std::ssize(classes), std::ssize(classes));
    parallelFor(distances.rows(), 16, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t j = 0; j < end; ++j) {
            for (std::int64_t i = std::max(begin, j); i < end; ++i) {
                const bool known = centroids.counts[classes[i]] > 0 && centroids.counts[classes[j]] > 0;
                distances(i, j) = distances(j, i) =
                    float(known ? (centroids.means.row(classes[i]) - centroids.means.row(classes[j])).norm()
                                : undefined);
            }
        }
    });
    return distances;
}

int HistogramBins::binOf(float value) const
{
    if (count == 0 || !(value >= low && value <= edge(count)))
        return -1;
    return std::min(int((value - low) / width), count - 1);
}

std::vector<std::int64_t> HistogramBins::tally(std::span<const float> values) const
{
    std::vector<std::int64_t> counts(count);
    for (const float value : values) {
        if (const int bin = binOf(value); bin >= 0)
            ++counts[bin];
    }
    return counts;
}

HistogramBins sharedBins(std::span<const std::span<const float>> series, int wanted)
{
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const std::span<const float> values : series) {
        for (const double value : values) {
            if (std::isfinite(value)) {
                least = std::min(least, value);
                most = std::max(most, value);
            }
        }
    }
    if (least > most)
        return {};
    HistogramBins bins;
    const double span = least < most ? most - least : std::max(std::abs(most), 1.0);
    bins.width = roundWidth(span / std::max(wanted, 1));
    bins.low = std::min(std::floor(least / bins.width) * bins.width, least);
    bins.count = 1;
    while (bins.edge(bins.count) < most)
        ++bins.count;
    return bins;
}

std::vector<int> classesThatMatter(const SetDispersion &figures)
{
    std::vector classes = firstRows(std::ssize(figures.perClass));
    std::ranges::stable_sort(classes, std::greater(), [&](int label) {
        const Dispersion &one = figures.perClass[label];
        const double excess = (figures.overall.accuracy - one.accuracy) * double(one.judged);
        return std::tuple(one.count > 0, std::fmax(excess, 0), one.errors(), std::fmax(one.overlap, 0));
    });
    return classes;
}

std::vector<std::int32_t> stratifiedOrder(std::span<const int> labels, std::uint64_t seed)
{
    // Each class is shuffled and spread evenly over 0..1, and the classes are merged.
    const ClassRows classRows(labels);
    std::vector<float> places(labels.size());
    for (int label = noClass; label < classRows.classCount(); ++label) {
        RandomStream random(seed, label);
        std::vector<std::int32_t> rows(std::from_range, classRows.of(label));
        random.shuffle(std::span(rows));
        const double phase = random.uniform();
        for (std::size_t i = 0; i < rows.size(); ++i)
            places[rows[i]] = float(i == 0 ? phase - 1 : (double(i) + phase) / double(rows.size()));
    }
    return testOrder(places, TestFirst::Lowest);
}

} // namespace latentlens
