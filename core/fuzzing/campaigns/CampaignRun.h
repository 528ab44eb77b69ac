#pragma once

#include "core/analyses/Analysis.h"
#include "core/model/Backend.h"
#include "core/store/Campaigns.h"

namespace latentlens {

struct FinishedCampaign
{
    Campaign campaign;
    int seedCount = 0;
    std::shared_ptr<const SampleTable> table;
};

/// Runs a new or stored campaign to the end of its budget, and makes its cases a set of the project. One that
/// is cancelled does that too, and then throws.
FinishedCampaign runCampaign(const Campaign &campaign, Project &project, const LoadedStudy &study,
                             DeviceChoice device, Context &context);

} // namespace latentlens
