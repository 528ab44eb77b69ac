#pragma once

#include "core/mutation/sweep/Sweep.h"

namespace latentlens::mutation {

/// Each operator, with its usual settings for this model or why it does not apply.
Result listOperators(Original &original);

/// "6 jobs, about 40 s with 2 workers."
std::string estimateSentence(const Plan &plan);
Result reportEstimate(const Plan &plan);

/// All the study's mutants as they now stand.
Result reportSweep(const Plan &plan, const SweepCounts &counts, double seconds, const LoadedStudy &study,
                   const MutantStore &store);

} // namespace latentlens::mutation
