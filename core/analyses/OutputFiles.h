#pragma once

#include "core/analyses/Parameter.h"
#include "core/base/WriteGuard.h"

namespace latentlens {

/// Refuses the files of any project, what the project in that folder reads, and a place in another project.
/// The folder may be empty.
WriteGuard::Check protectProject(std::filesystem::path folder);

/// The same for a run's --project, and for all that its other paths stand for.
WriteGuard::Check protectInputs(const Parameters &parameters, const Arguments &arguments);

/// Refuses, before the work, a declared output that is a folder, is named twice or may not be written.
void checkOutputFiles(const Parameters &parameters, const Arguments &arguments);

} // namespace latentlens
