#pragma once

#include "core/base/Progress.h"
#include "plugins/history/reports/Version.h"

#include <span>

namespace latentlens::history {

struct Subsumption
{
    /// The subsuming mutants. Those with the same killers form one class.
    std::vector<std::vector<int>> classes;
    /// For each mutant, its own class or one that subsumes it. -1 unless named tests killed it.
    std::vector<int> classOf;
    std::vector<bool> isSubsuming;
};

/// With a tolerance, that share of a mutant's killers may miss another, and it still subsumes that one.
Subsumption findSubsumption(std::span<const Mutation> mutants, double tolerance, Progress &progress);

} // namespace latentlens::history
