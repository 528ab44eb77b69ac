#pragma once

#include "core/fuzzing/review/CaseGroups.h"

namespace latentlens {

struct Difference
{
    cv::Mat picture; ///< RGB: orange where the image grew brighter, blue where darker, black where it stayed.
    int largest = 0; ///< The change, out of 255, that has the full colour.
};

/// Of two 8-bit images of one size and type.
Difference differenceOf(const cv::Mat &original, const cv::Mat &changed);

/// One row a case, with its recipe and its verdict.
void writeCaseTable(const JudgedCases &judged, std::span<const int> cases, const std::filesystem::path &file);

/// N.png for the case N: original, case and difference side by side. The folder must be new or empty.
void writeCasePictures(const CampaignCases &data, std::span<const int> cases,
                       const std::filesystem::path &folder, Progress &progress);

} // namespace latentlens
