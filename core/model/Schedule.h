#pragma once

#include "core/model/Training.h"

// The decisions of a training. Each follows from the epochs so far, so a checkpoint needs nothing else.
namespace latentlens {

/// The first with the lowest validation loss, counted from 1. 0 if there is none.
int bestEpoch(std::span<const EpochFigures> epochs);

bool isFinished(const TrainingSettings &settings, std::span<const EpochFigures> epochs);

/// At a share of the way through the epoch that follows these.
double learningRateAt(const TrainingSettings &settings, std::span<const EpochFigures> epochs, double share);

} // namespace latentlens
