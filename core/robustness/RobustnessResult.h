#pragma once

#include "core/analyses/Result.h"
#include "core/store/ConditionRuns.h"

namespace latentlens {

/// Without the conditions that have no answers yet. The first plot is the heat map, whose categories are
/// conditions and whose rows are the JSON's map_classes. Each further one is a curve, with its condition's
/// name as id.
Result robustnessResult(const LoadedStudy &study, int set, std::span<const Condition> conditions,
                        const ConditionAnswers &answers);

} // namespace latentlens
