#pragma once

#include "core/backends/torch/graph/Program.h"
#include "core/model/Backend.h"

namespace at {
class Tensor;
}

namespace latentlens::libtorch {

/// How a model wants its batch of images.
enum class InputLayout { ChannelsFirst, ChannelsLast, Flat };

inline constexpr const char *soleOutputName = "output";

/// The name of an element of a tuple, list or dict among the outputs.
inline std::string outputName(const std::string &container, const std::string &element)
{
    return container.empty() ? element : container + "." + element;
}

/// What a file holds: something whose forward pass can be recorded. Any thread may call it.
class Network
{
public:
    virtual ~Network() = default;

    /// Runs on the CPU. The images have their channels first, whatever the layout.
    /// Throws std::length_error for a pass that does not seem to end.
    virtual Recording record(const at::Tensor &images, InputLayout layout) const = 0;
};

struct LoadedNetwork
{
    std::shared_ptr<const Network> network;
    ModelInfo info;
    std::vector<InputLayout> layouts{
        InputLayout::ChannelsFirst}; ///< Those that it may want, likeliest first.
    int tracedBatch = 0;
};

LoadedNetwork loadTorchScript(const std::filesystem::path &file);

/// Puts a file of weights into the built-in network that it fits.
LoadedNetwork loadWeights(const std::filesystem::path &file, ModelFormat format,
                          const WeightsOptions &options = {});

} // namespace latentlens::libtorch
