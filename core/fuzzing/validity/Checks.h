#pragma once

#include "core/extraction/TableImages.h"
#include "core/store/Campaigns.h"
#include "core/study/OpenedProject.h"

namespace latentlens {

/// What the checks measured for each of some images. A list is empty where its check was not made.
struct Measures
{
    std::vector<float> errors;
    std::vector<float> fidelities;
    std::vector<float> unfamiliarities; ///< Unfamiliar above 1.
};

struct ValidityLimits
{
    double threshold = 0;
    bool heedsAutoencoder = true;
    double minFidelity = 0;

    std::vector<FailedChecks> judge(const Measures &measures) const;
};

struct SetValidity
{
    int set = 0;
    std::shared_ptr<const TableImages> images;
    std::optional<CampaignCases> cases;
    Measures measures;
    std::vector<FailedChecks> failed;
};

/// Of a campaign's first cases, to their originals.
std::vector<float> fidelitiesOf(const CampaignCases &data, int count, Progress &progress);

/// In the model's features, for the sets and for further images that are already cropped.
void measureUnfamiliarity(std::span<SetValidity> sets, std::span<const cv::Mat> images, Measures &ofImages,
                          const OpenedProject &opened, const StudyScores &scores, Progress &progress);

/// Uniform noise, which no data set should resemble.
std::vector<cv::Mat> noiseImages(ImageShape shape, std::uint64_t seed);

} // namespace latentlens
