#include "core/model/Schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace latentlens {

int bestEpoch(std::span<const EpochFigures> epochs)
{
    if (epochs.empty())
        return 0;
    return int(std::ranges::min_element(epochs, {}, &EpochFigures::validationLoss) - epochs.begin()) + 1;
}

bool isFinished(const TrainingSettings &settings, std::span<const EpochFigures> epochs)
{
    return std::ssize(epochs) >= settings.epochs ||
           (settings.patience > 0 && std::ssize(epochs) - bestEpoch(epochs) >= settings.patience);
}

double learningRateAt(const TrainingSettings &settings, std::span<const EpochFigures> epochs, double share)
{
    double rate = settings.learningRate;
    if (settings.scheduler == TrainingSettings::Scheduler::Cosine)
        return rate * (1 + std::cos(std::numbers::pi * (double(epochs.size()) + share) / settings.epochs)) /
               2;
    if (settings.scheduler == TrainingSettings::Scheduler::None)
        return rate;
    double best = HUGE_VAL;
    int poorEpochs = 0;
    for (const EpochFigures &epoch : epochs) {
        poorEpochs = epoch.validationLoss < best ? 0 : poorEpochs + 1;
        best = std::min(best, epoch.validationLoss);
        if (poorEpochs == 2) {
            rate /= 2;
            poorEpochs = 0;
        }
    }
    return rate;
}

} // namespace latentlens
