#pragma once

#include "core/model/Training.h"

// What a back end gives to trainModel(). Every failure is an Error.
namespace latentlens {

/// Sums over a batch, from before its step.
struct StepFigures
{
    double loss = 0;
    int correct = 0;
};

/// A network with its optimiser, for one thread.
class Learner
{
public:
    virtual ~Learner() = default;

    virtual std::string device() const = 0;
    virtual std::int64_t parameterCount() const = 0;

    /// The key decides all that is random in this step.
    virtual StepFigures step(const Examples &examples, std::span<const int> rows, double learningRate,
                             std::uint64_t key) = 0;
    /// In evaluation mode, with a row for each image: logits, a number, or the rebuilt image.
    virtual std::vector<float> predict(std::span<const float> images) = 0;
    virtual bool hasFiniteWeights() const = 0;

    /// All that step() changes. It fits only a learner of the same recipe.
    virtual std::string state() const = 0;
    virtual void restore(std::string_view state) = 0;
    /// The bytes of a TorchScript file.
    virtual std::string save(const std::string &metadata) const = 0;
};

class TrainingBackend
{
public:
    virtual ~TrainingBackend() = default;

    /// The format is that of the recipe's source, if that is read.
    virtual std::unique_ptr<Learner> createLearner(const TrainingRecipe &recipe, ModelFormat format,
                                                   DeviceChoice device) = 0;
    virtual std::vector<NetworkLayerInfo> describe(const NetworkChoice &network) = 0;
};

/// Loads LibTorch on first use. Any thread may call it.
std::unique_ptr<Learner> createLearner(const TrainingRecipe &recipe, DeviceChoice device);

/// Predicts in batches that bound the memory, and passes on each example's outputs in order.
void forEachOutput(Learner &learner, const Examples &examples, Progress &progress,
                   const std::function<void(int row, std::span<const float> outputs)> &use);

double meanSquaredError(std::span<const float> first, std::span<const float> second);

} // namespace latentlens

/// What the LibTorch back end exports beside latentlensBackend().
extern "C" latentlens::TrainingBackend *latentlensTrainingBackend();
