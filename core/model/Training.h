#pragma once

#include "core/base/Progress.h"
#include "core/model/Examples.h"
#include "core/model/OpenModel.h"
#include "core/model/Recipe.h"

#include <functional>
#include <map>

namespace latentlens {

/// Means over the examples. A figure that does not apply is NaN.
struct EpochFigures
{
    double loss = 0; ///< Gathered while the weights moved, as is the accuracy.
    double accuracy = 0;
    double validationLoss = 0;
    double validationAccuracy = 0;
    double learningRate = 0; ///< At the epoch's start.
};

struct TrainingRequest
{
    TrainingRecipe recipe;
    DeviceChoice device;
    /// Above 1, LibTorch splits each operator among so many threads, and the last bits depend on their
    /// number.
    int threads = 1;

    /// Written whole or not at all, as TorchScript, with the next three and the recipe in its metadata.
    std::filesystem::path modelFile;
    Preprocessing preprocessing;
    std::vector<std::string> classNames;
    /// Of a steering model, for the metadata's "angles": its "unit", and the side that is "positive".
    std::map<std::string, std::string> angles;

    /// If not empty: written after each epoch, and removed at the end. One that the same recipe and data
    /// left is resumed, to the result of an unbroken run.
    std::filesystem::path checkpointFile;
    /// Called after each epoch with all so far.
    std::function<void(std::span<const EpochFigures>)> onEpoch;
};

struct TrainingOutcome
{
    std::vector<EpochFigures> epochs;
    int keptEpoch = 0;     ///< Whose weights the model has, counted from 1.
    int resumedEpochs = 0; ///< How many came from the checkpoint.
    std::int64_t parameterCount = 0;
    std::string device;
    /// The loss or a weight stopped being finite in the last of the epochs. No model was written.
    bool diverged = false;
};

/// With one thread, any number may run side by side, each to the same bits as when
/// alone. Reports in batches. The validation set may be empty unless the settings need it.
TrainingOutcome trainModel(const TrainingRequest &request, const Examples &training,
                           const Examples &validation, Progress &progress);

/// Times a few batches, in about a quarter of a second, and scales that to the whole training.
double estimateTrainingSeconds(const TrainingRecipe &recipe, const Examples &training, DeviceChoice device);

struct NetworkLayerInfo
{
    std::string name; ///< LeNet-5 has conv1, conv2 and fc1 to fc3; the STN conv1 to conv3, fc1 and fc2.
    std::string kind; ///< "conv2d", "linear", "relu", "tanh", "dropout"...
    int inputs = 0;   ///< Channels or units, of a layer with weights.
    int width = 0;
    bool hasBias = false;
    double rate = 0; ///< Of a dropout.

    bool operator==(const NetworkLayerInfo &) const = default;
};

/// The layers of a built-in network after its changes. A change that does not apply is an Error.
std::vector<NetworkLayerInfo> describeNetwork(const NetworkChoice &network);

/// How a model can be trained again.
struct Retraining
{
    /// A built-in network wherever one computes the same as the model; otherwise its own TorchScript graph.
    /// Its source is the model's file. Nothing if it cannot be trained.
    std::optional<NetworkChoice> network;
    std::string obstacle; ///< Why not, and the remedy, as whole sentences.
    std::string remedy;
    std::optional<TrainingSettings> settings; ///< Those that made it, if trainModel() did.
    std::vector<Finding> findings;
};

Retraining planRetraining(const OpenedModel &model, ImageShape input, int outputs);

} // namespace latentlens
