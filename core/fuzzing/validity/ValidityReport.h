#pragma once

#include "core/fuzzing/validity/Validator.h"
#include "core/metrics/GammaFit.h"
#include "core/study/Scores.h"

namespace latentlens {

struct SetValidity
{
    int set = 0;
    std::shared_ptr<const TableImages> images;
    std::vector<float> errors;       ///< One for each row.
    std::vector<float> similarities; ///< The SSIM to each row's original. Empty unless it is a campaign.
};

struct ValidityReport
{
    const LoadedStudy &study;
    const StudyScores &scores; ///< With DSA.
    const Validator &validator;
    GammaFit fit;
    double falseAlarmRate = 0;
    double threshold = 0;
    std::vector<float> noiseErrors;
    std::vector<SetValidity> sets;
};

Result validityResult(const ValidityReport &report, double seconds, Progress &progress);

} // namespace latentlens
