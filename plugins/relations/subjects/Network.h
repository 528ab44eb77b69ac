#pragma once

#include "core/analyses/Analysis.h"
#include "plugins/relations/subjects/Subject.h"

namespace latentlens::relations {

/// A model as a function from one image, fitted to its size and in 0..1, to its logits. The arguments give
/// the images, the device and the preprocessing.
std::unique_ptr<Subject> openNetwork(const std::string &path, const Arguments &arguments, Context &context);

} // namespace latentlens::relations
