#pragma once

#include "core/store/CornerCase.h"

namespace latentlens {

struct FoundCase
{
    CornerCase details;
    cv::Mat image;
    std::vector<float> logits;
    std::vector<float> latent; ///< Empty where the logits are the latent space.
};

struct FoundOriginal
{
    Original details;
    cv::Mat image;
};

/// What a campaign has found since it was last stored, in order.
struct Finds
{
    std::vector<FoundCase> cases;
    std::vector<FoundOriginal> originals;
};

} // namespace latentlens
