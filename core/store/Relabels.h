#pragma once

#include "core/store/LoadedStudy.h"

// The labels that the user has given. They are kept in the project, in steps that can be taken back.
namespace latentlens {

/// Returns the step's number. A sample that has the class already is thereby confirmed.
std::int64_t relabel(Project &project, const LoadedStudy &study, std::span<const SampleRef> samples,
                     int classIndex);

/// Without a step, the last. These return how many labels they have taken back.
std::int64_t undoRelabel(Project &project, std::optional<std::int64_t> step = {});
std::int64_t restoreLabels(Project &project, const LoadedStudy &study, std::span<const SampleRef> samples);

/// Gives the tables the study's relabels, in place of any that they had. One that stays the same is shared.
void applyRelabels(LoadedStudy &study);

} // namespace latentlens
