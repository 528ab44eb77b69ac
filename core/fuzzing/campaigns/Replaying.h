#pragma once

#include "core/analyses/Analysis.h"
#include "core/extraction/Pipeline.h"
#include "core/store/Campaigns.h"

namespace latentlens {

/// A model to replay a campaign on.
struct ReplayModel
{
    Network network;
    std::string hash;
    std::vector<std::string> classNames; ///< In the order of its outputs.
    std::vector<int> outputOfClass;      ///< For each of the campaign's classes.
};

/// --model, or else the project's. One that states no preprocessing takes the project's.
ReplayModel openReplayModel(const Arguments &arguments, const Study &study, const Campaign &campaign,
                            Context &context);

struct Replayed
{
    int number = 0;
    bool isIdentical = false; ///< Whether its recipe gave the stored bytes.
    int output = noClass;     ///< The model's prediction.
    int originalsOutput = noClass;
};

/// Rebuilds the cases and runs them, and their originals. Where a recipe gives other bytes, the stored
/// picture is run.
std::vector<Replayed> replayCases(const CampaignCases &stored, std::span<const int> numbers,
                                  const Network &network, Progress &progress);

} // namespace latentlens
