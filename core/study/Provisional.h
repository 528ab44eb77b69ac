#pragma once

#include "core/analyses/Analysis.h"
#include "core/extraction/ImportPlan.h"
#include "core/study/StudyDiagnosis.h"

// The first answer of a long import, from the smaller sets and a part of training.
namespace latentlens {

/// Stratified parts of the training set, each of which holds the one before. None if the wait is short
/// anyway.
std::vector<std::vector<int>> provisionalParts(const ImportPlan &plan, Progress &progress);

/// Whether that set is small enough to come before the training set's rest.
bool comesEarly(const ImportPlan &plan, std::size_t set);

/// Whether a diagnosis is quick beside the rest of training, when its first images have taken so long.
/// With a fast network it would put off the final answer by more than it gains.
bool isWorthShowing(const ImportPlan &plan, std::int64_t trainingImages, double seconds);

/// Keeps nothing, so no later verb can take it for a result.
Diagnosis diagnoseProvisionally(const LoadedStudy &study, const StudyScores &scores, DeviceChoice device,
                                Progress &progress);

/// Hands the study to a window, or else tells its first problems.
void showProvisional(const LoadedStudy &study, std::int64_t trainingSize, DeviceChoice device,
                     Context &context);

} // namespace latentlens
