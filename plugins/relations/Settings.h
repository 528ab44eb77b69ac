#pragma once

#include "core/analyses/Parameter.h"
#include "plugins/relations/search/Search.h"

namespace latentlens::relations {

Parameters relationParameters();

/// From checked arguments. Refuses a choice of families of which none suits the inputs.
SearchSettings searchSettings(const Arguments &arguments, const Signature &signature);

} // namespace latentlens::relations
