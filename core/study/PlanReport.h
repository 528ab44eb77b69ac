#pragma once

#include "core/analyses/Result.h"
#include "core/extraction/ImportPlan.h"

namespace latentlens {

// The import dialog and analyze --dry-run show these. Each takes a plan that may be unfinished.

std::vector<Scalar> describePlan(const ImportPlan &plan);
/// One row for each of the model's outputs, with each set's count.
Table classMapTable(const ImportPlan &plan);
/// What was left out while listing, and what the trial run could not read.
Table skippedTable(const ImportPlan &plan);

Result planResult(const ImportPlan &plan);

} // namespace latentlens
