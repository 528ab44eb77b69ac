#pragma once

#include "core/store/Campaigns.h"

// Both refuse a campaign that is running. Each is one transaction.
namespace latentlens {

/// With its set, and the tags on its cases. It refuses a name that is taken.
void renameCampaign(Project &project, const Campaign &campaign, const std::string &name);

/// What people have put into it: "12 verdicts and 1 tag", or nothing.
std::string describeReviewWork(const Project &project, const Campaign &campaign);

/// With its pictures, review and tags, and each set of its cases.
void deleteCampaign(Project &project, const Campaign &campaign);

} // namespace latentlens
