#pragma once

#include "core/fuzzing/validity/Checks.h"
#include "core/fuzzing/validity/Validator.h"
#include "core/metrics/GammaFit.h"
#include "core/study/Scores.h"

namespace latentlens {

struct ValidityReport
{
    const LoadedStudy &study;
    const StudyScores &scores; ///< With DSA.
    const Validator &validator;
    GammaFit fit;
    double falseAlarmRate = 0;
    ValidityLimits limits;
    std::vector<FailedChecks> noise;
    std::vector<SetValidity> sets;
};

Result validityResult(const ValidityReport &report, double seconds, Progress &progress);

} // namespace latentlens
