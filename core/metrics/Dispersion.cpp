#include "core/metrics/Dispersion.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/metrics/algebra/ClassRows.h"
#include "core/metrics/algebra/Stage.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens {
namespace {

constexpr int resamples = 1000;
constexpr int classesPerPiece = 32;

double meanDistance(std::span<const float> values)
{
    return std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
}

double ratioOf(double value, double trainingValue)
{
    return trainingValue > 0 ? value / trainingValue : undefined;
}

std::vector<float> definedDistances(const LabelledDistances &set, RowList rows)
{
    std::vector<float> distances = gather(set.distances, rows);
    std::erase_if(distances, [](float distance) { return std::isnan(distance); });
    return distances;
}

double accuracyOf(const LabelledDistances &set, RowList rows)
{
    const auto isPredicted = [&](std::int32_t row) { return set.predictions[row] != noClass; };
    const std::int64_t predicted = set.predictions.empty() ? 0 : std::ranges::count_if(rows, isPredicted);
    if (predicted == 0)
        return undefined;
    const auto isRight = [&](std::int32_t row) { return set.labels[row] == set.predictions[row]; };
    return double(std::ranges::count_if(rows, isRight)) / double(predicted);
}

/// A mean of m draws strays sqrt(n / m) times as far as one of n, so a large class needs only m, rescaled.
std::vector<double> resampledMeans(std::span<const float> values, int mostDraws, RandomStream random)
{
    const auto size = std::uint32_t(values.size());
    const int draws = int(std::min<std::uint32_t>(size, mostDraws));
    const double mean = meanDistance(values);
    const double scale = std::sqrt(double(draws) / size);
    std::vector<double> means(resamples);
    for (double &resampled : means) {
        double sum = 0;
        for (int i = 0; i < draws; ++i)
            sum += values[random.below(size)];
        resampled = mean + scale * (sum / draws - mean);
    }
    return means;
}

/// Sums over classes, of the set's values and of training's, as they are and in each resample.
struct RatioTerms
{
    double set = 0;
    double training = 0;
    std::vector<double> resampledSet = std::vector<double>(resamples);
    std::vector<double> resampledTraining = std::vector<double>(resamples);
    bool resampled = false; ///< One sample a class has no spread to resample.

    void add(const RatioTerms &other)
    {
        set += other.set;
        training += other.training;
        resampled |= other.resampled;
        for (int i = 0; i < resamples; ++i) {
            resampledSet[i] += other.resampledSet[i];
            resampledTraining[i] += other.resampledTraining[i];
        }
    }

    void writeTo(Dispersion &dispersion) const
    {
        dispersion.ratio = ratioOf(set, training);
        if (!resampled || std::isnan(dispersion.ratio))
            return;
        std::vector<double> ratios(resamples);
        for (int i = 0; i < resamples; ++i)
            ratios[i] = resampledTraining[i] > 0 ? resampledSet[i] / resampledTraining[i] : HUGE_VAL;
        const auto low = ratios.begin() + resamples / 40;
        const auto high = ratios.end() - 1 - resamples / 40;
        std::ranges::nth_element(ratios, low);
        std::nth_element(low + 1, high, ratios.end());
        if (std::isfinite(*high)) {
            dispersion.ratioLow = *low;
            dispersion.ratioHigh = *high;
        }
    }
};

void averageClasses(SetDispersion &result)
{
    double sum = 0;
    for (const Dispersion &one : result.perClass) {
        if (!std::isnan(one.lscd)) {
            sum += one.lscd;
            ++result.classesCovered;
        }
    }
    if (result.classesCovered > 0)
        result.overall.lscd = sum / result.classesCovered;
}

} // namespace

Centroids computeCentroids(const LabelledVectors &training, int classCount, CentroidRule rule)
{
    const bool correctOnly = rule == CentroidRule::CorrectSamples;
    if (correctOnly && training.predictions.size() != training.labels.size()) {
        throw Error(
            Error::Kind::Usage, {},
            "Centroids of correctly classified samples need predictions, and the training set has none.",
            "Add predictions to it, or use --centroids all.");
    }
    const ClassRows classRows(training.labels, classCount);
    Centroids centroids{RowMatrixD(classCount, training.vectors.cols()),
                        std::vector<std::int64_t>(classCount)};
    parallelFor(classCount, 1, [&](std::int64_t label, std::int64_t) {
        std::vector<std::int32_t> rows(std::from_range, classRows.of(int(label)));
        if (correctOnly)
            std::erase_if(rows, [&](std::int32_t row) { return training.predictions[row] != label; });
        centroids.means.row(label) = meanOfRows(training.vectors, rows);
        centroids.counts[label] = std::ssize(rows);
    });
    return centroids;
}

std::vector<float> centroidDistances(const LabelledVectors &set, const Centroids &centroids)
{
    std::vector<float> distances(set.vectors.rows(), float(undefined));
    parallelFor(std::ssize(set.labels), 8192, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; ++row) {
            const int label = set.labels[row];
            if (label >= 0 && label < std::ssize(centroids.counts) && centroids.counts[label] > 0)
                distances[row] =
                    float((set.vectors.row(row).cast<double>() - centroids.means.row(label)).norm());
        }
    });
    return distances;
}

SetDispersion scoreDispersion(const LabelledDistances &set, const LabelledDistances &training, int classCount,
                              std::uint64_t seed, Progress &progress)
{
    const bool isTraining = set.distances.data() == training.distances.data();
    const int mostDraws = std::clamp(32'000 / std::max(classCount, 1), 32, 400);
    const ClassRows setRows(set.labels, classCount);
    const ClassRows trainingRows(training.labels, classCount);
    SetDispersion result{.perClass = std::vector<Dispersion>(classCount)};

    const auto scoreClass = [&](int label, RatioTerms &total) {
        const RowList rows = setRows.of(label);
        const std::vector<float> own = definedDistances(set, rows);
        const std::vector<float> trained = definedDistances(training, trainingRows.of(label));
        Dispersion &one = result.perClass[label];
        one = {std::ssize(rows), accuracyOf(set, rows), own.empty() ? undefined : meanDistance(own)};
        // A lone training sample is its own centroid, and says nothing of the class's spread.
        if (own.empty() || trained.size() < 2)
            return;
        RatioTerms terms{one.lscd, meanDistance(trained)};
        if (!isTraining) {
            terms.resampledSet = resampledMeans(own, mostDraws, RandomStream(seed, 2 * label));
            terms.resampledTraining = resampledMeans(trained, mostDraws, RandomStream(seed, 2 * label + 1));
            terms.resampled = own.size() > 1;
        }
        terms.writeTo(one);
        total.add(terms);
    };

    Stage stage(progress, "Scoring dispersion", classCount);
    std::vector<RatioTerms> pieces((classCount + classesPerPiece - 1) / classesPerPiece);
    parallelFor(classCount, classesPerPiece, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t label = begin; label < end; ++label)
            scoreClass(int(label), pieces[begin / classesPerPiece]);
        stage.advance(end - begin);
    });

    RatioTerms total;
    for (const RatioTerms &piece : pieces)
        total.add(piece);
    total.writeTo(result.overall);
    result.overall.count = std::ssize(set.distances);
    result.overall.accuracy = accuracyOf(set, setRows.withClass());
    averageClasses(result);
    return result;
}

} // namespace latentlens
