#pragma once

#include "plugins/steering/Experiment.h"

namespace latentlens::steering {

/// The paper's, which it takes from DeepTest.
inline constexpr double paperThreshold = 0.2;

struct SweepStep
{
    double threshold = 0;
    int covered = 0;     ///< Neurons of the baseline.
    double coverage = 0; ///< Their share.
    double meanInc = 0;
    double wakingShare = 0; ///< Of the changed frames, those that wake any neuron.
};

/// 0.05 to 0.95 in steps of 0.05, with the given one in its place.
std::vector<double> sweptThresholds(double wanted);

std::vector<SweepStep> sweep(const Design &design, const Observations &seen);

/// The first step from the paper's threshold up that leaves a fifth of the neurons free, as the paper's
/// baseline does, and at which a tenth of the changed frames wake one. Failing that, the step at which the
/// most frames do. Nothing if none ever does.
std::optional<std::size_t> suggestedStep(std::span<const SweepStep> steps);

/// Too few neurons are left, or woken, to tell changes apart.
bool isSaturated(const SweepStep &step);

} // namespace latentlens::steering
