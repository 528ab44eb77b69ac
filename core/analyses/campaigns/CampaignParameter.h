#pragma once

#include "core/analyses/Parameter.h"

namespace latentlens {

/// For the verbs that work on a campaign's stored cases.
inline Parameter campaignParameter()
{
    return {.name = "set",
            .label = "Campaign",
            .help = "Give the campaign's name, which is also its data set's.",
            .placeholder = "NAME",
            .required = true};
}

} // namespace latentlens
