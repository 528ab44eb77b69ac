#pragma once

#include "core/analyses/Parameter.h"
#include "core/extraction/ImportPlan.h"
#include "core/store/Study.h"

namespace latentlens {

/// The parameters that say which model and data to read, and how.
Parameters importParameters();

bool asksForImport(const Arguments &arguments);

/// Completes the arguments from a project with its model's settings, unless another model is given.
Arguments withStudy(Arguments arguments, const Study &study);

/// From arguments that withStudy() has completed.
ImportRequest importRequest(const Arguments &arguments, const Study &study, Progress &progress);

/// The part of the arguments that a project remembers beside its paths.
std::map<std::string, std::string> importSettings(const Arguments &arguments);

/// Opens the sample that ships with the product.
Arguments sampleArguments();

} // namespace latentlens
