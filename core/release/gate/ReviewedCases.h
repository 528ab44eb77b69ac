#pragma once

#include "core/release/Release.h"

namespace latentlens {

/// How a release does on the corner cases that were reviewed as real failures.
struct ReviewedCases
{
    std::int64_t count = 0;
    std::int64_t failing = 0;
    std::int64_t rightInBaseline = 0;
    std::vector<std::string> regressions; ///< "CAMPAIGN:CASE" for those that the baseline gets right.
};

/// The cases are those of both projects. A model is loaded only for cases that its project has not run.
/// The baseline may be null.
ReviewedCases runReviewedCases(const Release &release, const Release *baseline, const Arguments &machine,
                               Context &context);

} // namespace latentlens
