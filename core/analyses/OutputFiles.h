#pragma once

#include "core/analyses/Parameter.h"

namespace latentlens {

/// Refuses, before the work, an output file that another of the run's paths names, or that is no plain file.
void checkOutputFiles(const Parameters &parameters, const Arguments &arguments);

} // namespace latentlens
