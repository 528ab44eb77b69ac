#pragma once

#include "core/analyses/Parameter.h"

namespace latentlens::flags::campaign {

inline const Option<std::string> set{{.name = "set",
                                      .label = "Campaign",
                                      .help = "Give the campaign's name, which is also its data set's.",
                                      .placeholder = "NAME",
                                      .required = true}};

} // namespace latentlens::flags::campaign
