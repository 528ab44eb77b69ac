#pragma once

#include "core/backends/torch/weights/StoredTensor.h"

namespace latentlens::libtorch {

/// Reads data.pkl of the zip format. The tensors name their storage by key.
Checkpoint readTorchPickle(std::string_view pickle);

/// Reads a whole file of the format before PyTorch 1.6. The tensors' storage points into it.
Checkpoint readLegacyTorchFile(std::string_view file);

} // namespace latentlens::libtorch
