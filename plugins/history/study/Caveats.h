#pragma once

#include "core/base/Finding.h"
#include "plugins/history/study/Timeline.h"

namespace latentlens::history {

/// For each lineage, whether the tool stopped making it, which is no decay: a later report no longer uses its
/// operator, or another version of the tool leaves it out of unchanged code.
std::vector<bool> withdrawnLineages(const Timeline &timeline);
std::vector<Version> withoutLineages(Timeline timeline, const std::vector<bool> &unwanted);

/// What is left out, and what the reports cannot tell.
std::vector<Finding> findingsOf(const Timeline &timeline);

} // namespace latentlens::history
