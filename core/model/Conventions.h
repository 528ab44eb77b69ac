#pragma once

#include "core/model/OpenModel.h"

namespace latentlens {

/// Fills what is still open from what Ultralytics, ONNX's image metadata or a ZipMap state in the model's
/// file. Refuses a model that says it is no classifier.
void applyConventions(OpenedModel &opened);

} // namespace latentlens
