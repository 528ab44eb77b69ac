#pragma once

#include "core/backends/torch/runtime/Network.h"
#include "core/backends/torch/runtime/TorchRunner.h"

namespace latentlens::libtorch {

/// A network, and its pass over probe images of one shape.
struct FittedNetwork
{
    std::filesystem::path file;
    std::shared_ptr<const Network> network;
    ImageShape input;
    InputLayout layout = InputLayout::ChannelsFirst;
    Recording recording;
    /// Training has replaced whatever tracing did to its statistics.
    bool wasTrainedHere = false;
};

/// Finds a layout and a batch size with which the network gives class scores for such images, or says why
/// it does not.
FittedNetwork fitNetwork(const LoadedNetwork &loaded, const std::filesystem::path &file, ImageShape input);

/// Checks that the answers depend on nothing but the image, and finds the fastest program that gives them.
RunPlan planRun(const FittedNetwork &fitted, const RunRequest &request, const Device &device);

} // namespace latentlens::libtorch
