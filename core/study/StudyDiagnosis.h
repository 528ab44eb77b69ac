#pragma once

#include "core/analyses/Result.h"
#include "core/base/Json.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/study/Scores.h"

namespace latentlens {

/// Extracts any features that the project lacks and the request needs.
Diagnosis diagnoseStudy(const LoadedStudy &study, const StudyScores &scores, Project &project,
                        DeviceChoice device, Progress &progress, const DiagnosisRequest &request = {});

/// Refuses an unknown id.
Problem problemWithId(const std::string &id, const LoadedStudy &study, const StudyScores &scores,
                      Project &project, DeviceChoice device, Progress &progress);

/// For each row of each matrix of features: its distance from training, over that from which it is
/// unfamiliar.
std::vector<std::vector<float>> unfamiliarities(std::span<const Vectors> features, const LoadedStudy &study,
                                                const StudyScores &scores, Project &project,
                                                DeviceChoice device, Progress &progress);

/// Everything if that takes little beside the extraction, and else the kinds that take no time.
DiagnosisRequest cheapDiagnosis(const LoadedStudy &study, Project &project);

/// One sentence on a set other than training: its accuracy, or without labels what can be told of it.
std::string verdictOn(const LoadedStudy &study, const StudyScores &scores, const Diagnosis &diagnosis,
                      int set);

/// The set that a reader asks about first: test, or else the last that is no campaign.
int leadingSet(const LoadedStudy &study);

/// The first few, with their next steps if asked.
Table problemTable(const LoadedStudy &study, const Diagnosis &diagnosis, std::size_t most, bool withSteps);
Json problemsJson(const LoadedStudy &study, const Diagnosis &diagnosis);
/// What the diagnosis adds to a set's figures.
Json familiarityJson(const LoadedStudy &study, const Diagnosis &diagnosis, int set);

} // namespace latentlens
