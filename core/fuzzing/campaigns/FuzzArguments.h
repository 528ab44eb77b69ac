#pragma once

#include "core/analyses/Parameter.h"
#include "core/fuzzing/engine/FuzzSettings.h"
#include "core/store/Campaigns.h"

namespace latentlens {

/// All but --project.
Parameters fuzzParameters();

/// The campaign that the arguments go on with, under the budget that now holds, or a new one without an id.
/// Refuses to mix the settings of two campaigns.
Campaign campaignFor(const Arguments &arguments, const Project &project, const Study &study);

/// Without a name.
Campaign newCampaign(const Arguments &arguments, const Study &study);

/// With their defaults.
Arguments argumentsOf(const Campaign &campaign);

/// Both take what argumentsOf() gives.
FuzzSettings fuzzSettings(const Arguments &arguments);
Budget fuzzBudget(const Arguments &arguments);

} // namespace latentlens
