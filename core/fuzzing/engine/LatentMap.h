#pragma once

#include "core/metrics/Dispersion.h"

#include <functional>

namespace latentlens {

/// Where a vector lies for its true class. Both are undefined for a class without a centroid.
struct Position
{
    float distance = 0; ///< To its centroid.
    float overlap = 0;  ///< That over the distance to the nearest other. By margin, the runner-up's odds.
};

/// The training set, as far as a campaign steers by it.
class LatentMap
{
public:
    /// With the training set's LSCD for each class.
    LatentMap(const Centroids &centroids, std::vector<double> trainingLscd);

    int classCount() const { return int(m_centroids.rows()); }
    double trainingLscd(int label) const { return m_trainingLscd[label]; }
    float distance(std::span<const float> vector, int label) const;
    /// The overlap leaves out the classes that are passed over.
    Position position(std::span<const float> vector, int label,
                      const std::function<bool(int)> &isPassedOver = {}) const;

private:
    RowMatrix m_centroids;
    std::vector<double> m_trainingLscd;
};

/// The distances of one class's samples, added up.
struct ClassSpread
{
    double sum = 0;
    std::int64_t count = 0;

    void add(float distance)
    {
        if (std::isfinite(distance)) {
            sum += distance;
            ++count;
        }
    }
};

} // namespace latentlens
