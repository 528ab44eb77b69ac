#include "core/metrics/Dispersion.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/metrics/algebra/ClassRows.h"
#include "core/metrics/algebra/Stage.h"
#include "core/metrics/neighbours/Neighbours.h"

#include <algorithm>
#include <cmath>
#include <map>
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

std::vector<float> definedOf(std::span<const float> values, RowList rows)
{
    std::vector<float> defined = gather(values, values.empty() ? RowList() : rows);
    std::erase_if(defined, [](float value) { return std::isnan(value); });
    return defined;
}

void judgePredictions(const LabelledDistances &set, RowList rows, Dispersion &figures)
{
    std::map<int, std::int64_t> mistakes;
    for (const std::int32_t row : set.predictions.empty() ? RowList() : rows) {
        const int prediction = set.predictions[row];
        figures.judged += prediction != noClass;
        if (prediction == set.labels[row])
            ++figures.right;
        else if (prediction != noClass)
            ++mistakes[prediction];
    }
    figures.accuracy = figures.judged > 0 ? double(figures.right) / double(figures.judged) : undefined;
    for (const auto &[prediction, count] : mistakes) {
        if (count > figures.takenForRival) {
            figures.rival = prediction;
            figures.takenForRival = count;
        }
    }
}

void addPrecision(const LabelledDistances &set, RowList labelled, std::span<Dispersion> classes)
{
    std::vector<std::int64_t> taken(classes.size());
    for (const std::int32_t row : set.predictions.empty() ? RowList() : labelled) {
        if (const int prediction = set.predictions[row];
            prediction != noClass && prediction < std::ssize(taken))
            ++taken[prediction];
    }
    for (std::size_t label = 0; label < classes.size(); ++label)
        classes[label].precision =
            taken[label] > 0 ? double(classes[label].right) / double(taken[label]) : undefined;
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

/// Returns how many classes have the figure.
int averageClasses(SetDispersion &result, double Dispersion::*figure)
{
    double sum = 0;
    int count = 0;
    for (const Dispersion &one : result.perClass) {
        if (!std::isnan(one.*figure)) {
            sum += one.*figure;
            ++count;
        }
    }
    result.overall.*figure = count > 0 ? sum / count : undefined;
    return count;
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

std::vector<float> centroidOverlaps(const LabelledVectors &set, std::span<const float> distances,
                                    const Centroids &centroids, Progress &progress)
{
    std::vector<std::int32_t> classes = firstRows(std::ssize(centroids.counts));
    std::erase_if(classes, [&](int label) { return centroids.counts[label] == 0; });
    std::vector<float> overlaps(distances.size(), float(undefined));
    if (classes.size() < 2)
        return overlaps;
    const RowMatrix means = gatherRows(RowMatrix(centroids.means.cast<float>()), classes);
    const NeighbourIndex index(means);
    SilentProgress silent(progress);
    // In parts, since the neighbours take eight times the room of the result.
    constexpr std::int64_t part = 65'536;
    for (std::int64_t first = 0; first < std::ssize(distances); first += part) {
        const std::int64_t count = std::min(part, std::ssize(distances) - first);
        const Neighbours nearest = index.search(set.vectors.middleRows(first, count), {2}, silent);
        for (std::int64_t i = 0; i < count; ++i) {
            const double other =
                nearest.of(i)[classes[nearest.of(i)[0].row] == set.labels[first + i]].distance;
            overlaps[first + i] = float(other > 0 ? distances[first + i] / other : undefined);
        }
    }
    return overlaps;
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
        const std::vector<float> own = definedOf(set.distances, rows);
        const std::vector<float> trained = definedOf(training.distances, trainingRows.of(label));
        Dispersion &one = result.perClass[label];
        const std::vector<float> overlaps = definedOf(set.overlaps, rows);
        one = {.count = std::ssize(rows),
               .lscd = own.empty() ? undefined : meanDistance(own),
               .overlap = overlaps.empty() ? undefined : meanDistance(overlaps)};
        judgePredictions(set, rows, one);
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
    judgePredictions(set, setRows.withClass(), result.overall);
    addPrecision(set, setRows.withClass(), result.perClass);
    result.classesCovered = averageClasses(result, &Dispersion::lscd);
    averageClasses(result, &Dispersion::overlap);
    averageClasses(result, &Dispersion::precision);
    return result;
}

} // namespace latentlens
