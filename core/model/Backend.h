#pragma once

#include "core/base/NeighbourEngine.h"
#include "core/model/Model.h"

#include <filesystem>

namespace latentlens {

struct DeviceChoice
{
    enum class Kind { Auto, Cpu, Cuda };

    Kind kind = Kind::Auto;
    int index = 0;
};

enum class ModelFormat {
    TorchScript,
    TorchWeights,       ///< torch.save, as a zip archive.
    LegacyTorchWeights, ///< torch.save, as a run of pickles.
    Safetensors,
    TorchExport, ///< A .pt2 file of either kind.
    Onnx,
};

/// A runtime, in lib/liblatentlens-backend-NAME.so. It is loaded on first use and never unloaded.
class Backend
{
public:
    virtual ~Backend() = default;

    virtual std::unique_ptr<Model> open(const std::filesystem::path &file, ModelFormat format,
                                        DeviceChoice device, const WeightsOptions &options) = 0;

    /// As in ModelInfo, without running the model.
    virtual std::vector<std::filesystem::path> sideFiles(const std::filesystem::path & /*file*/)
    {
        return {};
    }

    /// Null if this runtime has none, or if Auto finds no GPU.
    virtual std::unique_ptr<NeighbourEngine> createNeighbourEngine(DeviceChoice /*device*/)
    {
        return nullptr;
    }
};

} // namespace latentlens

/// What each back end exports.
extern "C" latentlens::Backend *latentlensBackend();
