#pragma once

#include "core/backends/torch/networks/Architectures.h"
#include "core/backends/torch/weights/StoredTensor.h"
#include "core/base/Finding.h"

#include <filesystem>
#include <map>

namespace latentlens::libtorch {

struct RecognisedNetwork
{
    Architecture architecture; ///< With the file's names for the layers that have weights.
    /// One for each parameter, by "layer.parameter".
    std::map<std::string, StoredTensor> tensors;
    std::vector<Finding> findings;
};

/// Finds the built-in network that uses every tensor of a state dict, and needs no other.
/// Otherwise the Error says what the file holds, and how to export it.
RecognisedNetwork recognise(const Checkpoint &checkpoint, const std::filesystem::path &file);

} // namespace latentlens::libtorch
