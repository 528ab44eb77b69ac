#pragma once

#include "core/store/Campaigns.h"

namespace latentlens {

/// The campaign of this project whose cases the set holds, under whatever name.
std::optional<Campaign> campaignOfSet(const Project &project, const StudySet &set);

/// By case: whether it is invalid or wrongly labelled. A reviewer's word outranks the validator's.
std::vector<bool> rejectedCases(const Project &project, const CampaignCases &stored);

} // namespace latentlens
