#pragma once

#include "core/model/Preprocessing.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// All that decides a training apart from its data, as plain values.
namespace latentlens {

/// How a built-in network departs from its published form. Layers go by the names of describeNetwork().
struct NetworkChanges
{
    enum class Activation { Own, Tanh, Sigmoid, LogSigmoid };

    Activation activation = Activation::Own; ///< Takes the place of every activation.
    std::map<std::string, int> widths;       ///< Channels or units. The next layer's inputs follow.
    std::set<std::string> withoutBias;
    /// The rate of every dropout. A network that has none gains one after each hidden dense layer.
    std::optional<double> dropout;
    std::string pooling;      ///< "max" or "average", where that is not the network's usual one.
    std::string alignCorners; ///< "true" or "false", likewise.

    bool operator==(const NetworkChanges &) const = default;
};

struct NetworkChoice
{
    /// The name of one of builtInNetworks(). Empty: the graph of the TorchScript file in source.
    std::string architecture;
    /// The user's model. A built-in network needs it only to keep its weights.
    std::filesystem::path source;
    bool keepWeights = false; ///< Starts from the source's weights, not from random ones.
    ImageShape input;
    int outputs = 0;        ///< Classes; 1 for a regression; an autoencoder's latent size.
    NetworkChanges changes; ///< For built-in networks only.

    bool operator==(const NetworkChoice &) const = default;
};

/// The defaults are those with which the LSCD paper's authors train their MNIST mutants.
struct TrainingSettings
{
    /// Each as PyTorch's, with its defaults. SGD has a momentum of 0.9.
    enum class Optimiser { Adam, AdamW, Adagrad, Sgd };
    enum class Scheduler {
        None,
        Plateau, ///< Halves the rate after two epochs in a row that are no better than the best.
        Cosine,  ///< Falls to 0 over all the steps.
    };

    int epochs = 15;
    int batchSize = 1024;
    Optimiser optimiser = Optimiser::Adam;
    double learningRate = 0.001;
    double weightDecay = 0;
    Scheduler scheduler = Scheduler::None;
    /// Above 0: stops after so many epochs without a lower validation loss, and keeps the best epoch.
    int patience = 0;
    bool clearsGradients = true;
    bool stepsOptimiser = true;
    /// Decides the first weights, the order of the examples and the dropout masks.
    std::uint64_t seed = 0;

    bool operator==(const TrainingSettings &) const = default;
};

struct TrainingRecipe
{
    NetworkChoice network;
    TrainingSettings settings;

    bool operator==(const TrainingRecipe &) const = default;
};

/// Every field, so equal recipes give equal text.
std::string recipeToJson(const TrainingRecipe &recipe);
/// A missing key keeps its default. An impossible value is an Error.
TrainingRecipe recipeFromJson(std::string_view text);

/// The words of the JSON and the command line, in the order of the enumerators.
const std::vector<std::string> &activationNames(); ///< own, tanh, sigmoid, logsigmoid
const std::vector<std::string> &optimiserNames();  ///< adam, adamw, adagrad, sgd
const std::vector<std::string> &schedulerNames();  ///< none, plateau, cosine

struct BuiltInNetworkInfo
{
    std::string name; ///< "lenet5", "stn", "resnet18", "pilotnet".
    std::string title;
    /// With 0 channels it takes the images' own. The mean is left to the data where it is empty.
    Preprocessing preprocessing;
    bool isRegression = false;
};

const std::vector<BuiltInNetworkInfo> &builtInNetworks();

/// The variational autoencoder that judges validity. It is an architecture too, but no classifier.
inline constexpr const char *autoencoderNetwork = "autoencoder";

} // namespace latentlens
