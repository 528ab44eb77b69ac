#include "plugins/steering/Baseline.h"

#include <algorithm>

namespace latentlens::steering {

Baseline::Baseline(int neurons)
    : m_highest(neurons)
{
}

void Baseline::add(std::span<const float> neurons)
{
    for (std::size_t neuron = 0; neuron < m_highest.size(); ++neuron)
        m_highest[neuron] = std::max(m_highest[neuron], neurons[neuron]);
}

int Baseline::covered(float threshold) const
{
    return int(std::ranges::count_if(m_highest, [&](float highest) { return highest > threshold; }));
}

void Baseline::countNew(std::span<const float> neurons, std::span<const float> thresholds,
                        std::span<int> counts) const
{
    std::ranges::fill(counts, 0);
    for (std::size_t neuron = 0; neuron < m_highest.size(); ++neuron) {
        if (neurons[neuron] <= m_highest[neuron])
            continue;
        for (std::size_t step = 0; step < thresholds.size(); ++step)
            counts[step] += m_highest[neuron] <= thresholds[step] && neurons[neuron] > thresholds[step];
    }
}

} // namespace latentlens::steering
