#pragma once

#include "core/analyses/Result.h"
#include "core/model/Backend.h"
#include "core/store/ConditionRuns.h"

namespace latentlens {

/// Why the set cannot be put under a condition, or nothing.
std::string robustnessObstacle(const LoadedStudy &study, int set);

/// From the project, or else by running the model and storing them. Meanwhile it tells what it has so far,
/// where a row that has not run has noClass. Of a large set, a stratified sample runs under every condition
/// first.
ConditionAnswers answersUnder(std::span<const Condition> conditions, const LoadedStudy &study, int set,
                              Project &project, DeviceChoice device, Progress &progress,
                              const std::function<void(const ConditionAnswers &)> &soFar = {});

/// The first that it breaks, of one class or of all for noClass, each as it was and as the model then saw it.
ImageSet brokenImages(const LoadedStudy &study, int set, const Condition &condition,
                      std::span<const int> predictions, int classIndex, Progress &progress);

} // namespace latentlens
