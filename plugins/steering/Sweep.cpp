#include "plugins/steering/Sweep.h"

namespace latentlens::steering {

std::vector<double> sweptThresholds(double wanted)
{
    constexpr int steps = 20;
    std::vector<double> thresholds;
    for (int step = 1; step < steps; ++step)
        thresholds.push_back(double(step) / steps);
    if (!std::ranges::contains(thresholds, wanted))
        thresholds.insert(std::ranges::upper_bound(thresholds, wanted), wanted);
    return thresholds;
}

std::vector<SweepStep> sweep(const Design &design, const Observations &seen)
{
    std::vector<SweepStep> steps;
    for (const double threshold : design.thresholds) {
        const int covered = seen.baseline.covered(float(threshold));
        const auto inc = seen.inc.col(std::ssize(steps));
        steps.push_back({threshold, covered, double(covered) / seen.baseline.total(),
                         inc.cast<double>().mean(), double((inc > 0).count()) / double(inc.size())});
    }
    return steps;
}

std::optional<std::size_t> suggestedStep(std::span<const SweepStep> steps)
{
    auto best = std::ranges::find_if(steps, [](const SweepStep &step) {
        return step.threshold >= paperThreshold && step.coverage <= 0.8 && step.wakingShare >= 0.1;
    });
    if (best == steps.end())
        best = std::ranges::max_element(steps, {}, &SweepStep::wakingShare);
    return best->wakingShare > 0 ? std::optional<std::size_t>(best - steps.begin()) : std::nullopt;
}

bool isSaturated(const SweepStep &step)
{
    return step.coverage > 0.98 || step.wakingShare < 0.02;
}

} // namespace latentlens::steering
