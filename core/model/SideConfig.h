#pragma once

#include "core/model/OpenModel.h"

namespace latentlens {

/// Fills in the class names and preprocessing that the model lacks, from a timm or Hugging Face configuration
/// beside it. One that is malformed, or is for another model, gives a warning and is not used.
void applySideConfig(OpenedModel &opened);

} // namespace latentlens
