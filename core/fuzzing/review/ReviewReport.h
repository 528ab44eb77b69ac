#pragma once

#include "core/analyses/Result.h"
#include "core/fuzzing/review/CaseGroups.h"

namespace latentlens {

/// What the verb review prints.
struct ReviewReport
{
    std::string scope;
    std::vector<int> matching;
    std::optional<Facet> grouping;
    std::int64_t mostListed = 0;
    std::optional<AuditSample> audit;
    std::optional<int> changed; ///< How many cases this run changed, if it was asked to.

    Result result(const JudgedCases &judged) const;
};

} // namespace latentlens
