#pragma once

#include "core/data/transforms/Conditions.h"
#include "core/store/LoadedStudy.h"

// A set's predictions under a condition, one for each row.
namespace latentlens {

using ConditionAnswers = std::map<Condition, std::vector<int>>;

/// All that the project holds for the set.
ConditionAnswers storedConditions(Project &project, const LoadedStudy &study, int set);
void storeCondition(Project &project, const LoadedStudy &study, int set, const Condition &condition,
                    std::span<const int> predictions);

/// How some labelled rows fare under a condition. A row without a prediction under it is not counted.
struct ConditionTally
{
    std::int64_t count = 0;
    std::int64_t right = 0;
    std::int64_t fixed = 0;
    std::vector<int> broken; ///< The rows that were right, and are wrong.

    double accuracy() const { return count > 0 ? double(right) / double(count) : undefined; }
    double loss() const { return count > 0 ? double(std::ssize(broken) - fixed) / double(count) : undefined; }
};

/// Of the whole set, and then of each class.
std::vector<ConditionTally> tallyCondition(const SampleTable &table, std::span<const int> predictions,
                                           int classCount);

/// Stands for an answer that is not finite, and so is wrong.
inline constexpr int noAnswer = -2;

} // namespace latentlens
