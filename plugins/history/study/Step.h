#pragma once

#include "core/base/Progress.h"
#include "plugins/history/reports/Version.h"

namespace latentlens::history {

/// What became of a mutant in the next version.
enum class Fate { Stands, LineChanged, FileRemoved, NotGenerated, Ambiguous, RecipeChanged };
inline constexpr int fateCount = 6;

std::string nameOf(Fate fate);

struct MappingRules
{
    bool followsRenames = true;
    bool ignoresWhitespace = true;
};

/// From one version to the next. Positions are the earlier version's, and values the later one's or -1.
struct Step
{
    std::vector<int> nextFile;
    std::vector<bool> fileChanged;
    std::vector<int> nextMutant;
    std::vector<Fate> fates;
};

Step mapStep(const Version &before, const Version &after, const MappingRules &rules, Progress &progress);

} // namespace latentlens::history
