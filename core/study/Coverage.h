#pragma once

#include "core/study/Scores.h"

namespace latentlens {

/// Adds all five neuron criteria for each set but training. Unless the project holds them, this runs the
/// model over the training set for the neurons' ranges, and then over the set.
void addCoverage(StudyScores &scores, const LoadedStudy &study, Project &project, DeviceChoice device,
                 Progress &progress);

void addStoredCoverage(StudyScores &scores, const LoadedStudy &study, Project &project);

/// What each neuron did on the training set, from the project or else by running the model.
NeuronRanges trainingRanges(const LoadedStudy &study, Project &project, DeviceChoice device,
                            Progress &progress);

} // namespace latentlens
