#include "core/fuzzing/engine/LatentMap.h"

namespace latentlens {

LatentMap::LatentMap(const Centroids &centroids, std::vector<double> trainingLscd)
    : m_centroids(centroids.means.cast<float>())
    , m_trainingLscd(std::move(trainingLscd))
{
    for (int label = 0; label < classCount(); ++label) {
        if (centroids.counts[label] == 0)
            m_centroids.row(label).setConstant(float(undefined));
    }
}

float LatentMap::distance(std::span<const float> vector, int label) const
{
    return (m_centroids.row(label) - Eigen::Map<const Eigen::RowVectorXf>(vector.data(), std::ssize(vector)))
        .norm();
}

Position LatentMap::position(std::span<const float> vector, int label,
                             const std::function<bool(int)> &isPassedOver) const
{
    float rival = HUGE_VALF;
    for (int other = 0; other < classCount(); ++other) {
        if (other != label && !(isPassedOver && isPassedOver(other)))
            rival = std::fmin(rival, distance(vector, other));
    }
    const float own = distance(vector, label);
    return {own, own / rival};
}

} // namespace latentlens
