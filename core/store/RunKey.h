#pragma once

#include "core/base/Json.h"
#include "core/store/Project.h"

namespace latentlens {

/// A run that is yet to be stored, keyed by the hash of all that decides its result.
Run describeRun(const std::string &analysis, const Json &inputs);

/// Reads a stored run's files. One that is absent or damaged gives false, and may then be stored anew.
bool readStoredRun(Project &project, const Run &run, const std::function<void(const Run &)> &read);

} // namespace latentlens
