#include "core/study/Explainer.h"

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

int nearestOtherCentroid(const Centroids &centroids, const Eigen::RowVectorXd &vector, int ownClass)
{
    int nearest = noClass;
    double least = std::numeric_limits<double>::infinity();
    for (int index = 0; index < centroids.means.rows(); ++index) {
        const double distance = (centroids.means.row(index) - vector).squaredNorm();
        if (index != ownClass && distance < least) {
            least = distance;
            nearest = index;
        }
    }
    return nearest;
}

} // namespace

std::vector<Prediction> topPredictions(const SampleTable &table, int row, int count)
{
    if (table.logits.rows() == 0)
        return {};
    const Eigen::RowVectorXd logits = table.logits.row(row).cast<double>();
    const Eigen::RowVectorXd weights = (logits.array() - logits.maxCoeff()).exp();
    const double total = weights.sum();
    std::vector<Prediction> predictions(logits.size());
    for (int index = 0; index < logits.size(); ++index)
        predictions[index] = {index, weights[index] / total, logits[index]};
    std::ranges::stable_sort(predictions, std::greater(), &Prediction::logit);
    predictions.resize(std::min<std::size_t>(count, predictions.size()));
    return predictions;
}

NearestTraining nearestTraining(const LoadedStudy &study, const Centroids &centroids,
                                const NeighbourIndex &index, SampleRef sample, int count)
{
    const SampleTable &table = *study.tables[sample.set];
    const auto vector = table.vectors.row(sample.row);
    const auto nearestOf = [&](int classIndex) {
        std::vector<Neighbour> found =
            index.nearest(std::span(vector.data(), vector.size()), count + 1, classIndex);
        std::erase_if(found, [&](const Neighbour &other) { return sample == SampleRef{0, other.row}; });
        found.resize(std::min<std::size_t>(count, found.size()));
        return found;
    };
    NearestTraining result;
    result.ownClass =
        table.labels[sample.row] != noClass ? table.labels[sample.row] : table.prediction(sample.row);
    result.rivalClass = table.isMisclassified(sample.row)
                            ? table.predictions[sample.row]
                            : nearestOtherCentroid(centroids, vector.cast<double>(), result.ownClass);
    if (result.ownClass != noClass)
        result.own = nearestOf(result.ownClass);
    if (result.rivalClass != noClass)
        result.rival = nearestOf(result.rivalClass);
    return result;
}

} // namespace latentlens
