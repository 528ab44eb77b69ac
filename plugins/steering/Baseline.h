#pragma once

#include <span>
#include <vector>

namespace latentlens::steering {

/// The highest that each neuron rose on the untouched frames. That settles the baseline at every threshold.
class Baseline
{
public:
    explicit Baseline(int neurons = 0);

    void add(std::span<const float> neurons);

    int total() const { return int(m_highest.size()); }
    /// Active means strictly above the threshold.
    int covered(float threshold) const;
    /// Isolation neuron coverage at each threshold: how many of the active neurons the baseline lacks.
    void countNew(std::span<const float> neurons, std::span<const float> thresholds,
                  std::span<int> counts) const;

private:
    std::vector<float> m_highest;
};

} // namespace latentlens::steering
