#pragma once

#include "core/analyses/Parameter.h"

namespace latentlens::steering {

Parameters steeringParameters();

} // namespace latentlens::steering
