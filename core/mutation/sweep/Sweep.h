#pragma once

#include "core/mutation/sweep/Plan.h"
#include "core/mutation/sweep/SweepFolder.h"

namespace latentlens::mutation {

struct SweepCounts
{
    int started = 0;
    int adopted = 0; ///< Found under way or finished, from an earlier submitter.
    int retried = 0;
};

/// Carries the plan out as the arguments of mutate say, and stores each mutant as its job ends. A cancel
/// stops the jobs and keeps their checkpoints. With --detach, or when the window closes, jobs on a cluster
/// carry on.
SweepCounts runSweep(const Plan &plan, const SweepFolder &folder, const LoadedStudy &study,
                     MutantStore &store, const Arguments &arguments, Context &context);

/// Stores the mutants whose jobs have ended while nobody followed them.
void collectSweep(const Plan &plan, const SweepFolder &folder, const LoadedStudy &study, MutantStore &store,
                  const Arguments &arguments, Context &context);

} // namespace latentlens::mutation
