#pragma once

#include "core/base/Progress.h"
#include "core/model/Backend.h"

#include <filesystem>
#include <optional>

namespace latentlens {

/// Reads auto, cpu, cuda or cuda:N.
DeviceChoice parseDevice(std::string_view text);

/// A model, with what its file and the configuration beside it say of its use.
struct OpenedModel
{
    std::shared_ptr<const Model> model;
    std::string hash; ///< SHA-256 of the file, and of its side files if it has any.
    std::vector<std::string> classNames;
    std::optional<Preprocessing> preprocessing;
    std::string preprocessingSource; ///< For people: "the model's metadata", "config.json".
    std::vector<Finding> findings;   ///< Includes those of the model's info.
    /// The model's own file, if a folder was given. Links are not resolved: in a Hugging Face cache the
    /// configuration lies beside the link, not beside its target.
    std::filesystem::path file;
    /// Of the configuration files beside the model. Empty if there are none, or they are not used.
    std::string configHash;
};

/// Tells the format by content, and loads its back end on first use. A folder stands for the model in it.
OpenedModel openModel(const std::filesystem::path &path, DeviceChoice device = {},
                      Progress &progress = Progress::none(), const WeightsOptions &options = {});

// These three take a model's file or folder. They run no model, and do not load LibTorch.

/// Every file that openModel() reads: the model's own first, then its side files and its configuration.
std::vector<std::filesystem::path> filesOfModel(const std::filesystem::path &path);
/// As OpenedModel::hash.
std::string hashModel(const std::filesystem::path &path, Progress &progress = Progress::none());
/// As OpenedModel::configHash.
std::string hashModelConfig(const std::filesystem::path &path);

/// Adds its output's number to each name that is repeated or empty, since classes are matched by name.
std::optional<Finding> makeNamesDistinct(std::vector<std::string> &names);

/// The GPU's neighbour search, or null where the choice means the CPU. With no driver it loads no back end.
std::shared_ptr<NeighbourEngine> openNeighbourEngine(DeviceChoice device);

/// A quick look at the content that loads no back end and never throws.
bool looksLikeModel(const std::filesystem::path &path);

} // namespace latentlens
