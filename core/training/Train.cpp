#include "core/analyses/Analysis.h"
#include "core/analyses/CommonFlags.h"
#include "core/analyses/InputArguments.h"
#include "core/base/Installation.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "core/extraction/Extraction.h"
#include "core/model/PreprocessingJson.h"
#include "core/training/ModelDestination.h"
#include "core/training/TrainingArguments.h"
#include "core/training/TrainingFlags.h"
#include "core/training/TrainingInputs.h"
#include "core/training/TrainingReport.h"

#include <fmt/format.h>

namespace latentlens {
namespace flags::train {

const Option<int> patience{{.name = "patience",
                            .label = "Early stopping",
                            .help = "Stops after so many epochs without a lower validation loss, and keeps "
                                    "the best. 0 never stops.",
                            .group = "Training",
                            .defaultValue = "0",
                            .minimum = 0,
                            .maximum = 100'000}};
const Option<bool> allThreads{{.name = "all-threads",
                               .label = "Train on all threads",
                               .help =
                                   "Speeds up the larger networks on the CPU, but the weights then depend "
                                   "on the number of threads.",
                               .group = "Training"}};

} // namespace flags::train

namespace {

void addTest(const TrainingRequest &request, const Examples &test, Progress &progress, Result &result,
             Json &json)
{
    const RowMatrix outputs =
        outputsOf(*openModel(request.modelFile, request.device, progress).model, test, progress);
    const bool isRegression = test.labels.empty();
    double sum = 0;
    for (int row = 0; row < test.size(); ++row)
        sum += isRegression ? std::abs(outputs(row, 0) - test.targets[row])
                            : float(largestColumn(outputs, row) == test.labels[row]);
    const double mean = sum / test.size();
    json["test"] = {{"count", test.size()}, {isRegression ? "mean_absolute_error" : "accuracy", mean}};
    result.scalars.push_back(isRegression ? Scalar{"Test error (mean absolute)", mean, ValueFormat::Number}
                                          : Scalar{"Test accuracy", mean, ValueFormat::Share});
}

std::vector<Scalar> summaryOf(const TrainingRequest &request, const TrainingInputs &inputs,
                              const TrainingOutcome &outcome)
{
    const std::string &architecture = request.recipe.network.architecture;
    std::vector<Scalar> scalars{
        {"Model", request.modelFile.string()},
        {"Network",
         fmt::format("{}, {}",
                     architecture.empty() ? "The model's own graph" : builtInNetworkNamed(architecture).title,
                     counted(outcome.parameterCount, "parameter"))},
        {"Preprocessing", describePreprocessing(request.preprocessing)},
        {"Images", fmt::format("{} for training, {} for validation", grouped(inputs.training.size()),
                               grouped(inputs.validation.size()))},
        {"Device", outcome.device},
        {"Epoch kept", fmt::format("{} of {}", outcome.keptEpoch, outcome.epochs.size())}};
    const EpochFigures &kept = outcome.epochs.at(outcome.keptEpoch - 1);
    if (!std::isnan(kept.validationAccuracy))
        scalars.push_back({"Validation accuracy", kept.validationAccuracy, ValueFormat::Share});
    else if (!std::isnan(kept.validationLoss))
        scalars.push_back({"Validation error (mean squared)", kept.validationLoss, ValueFormat::Number});
    return scalars;
}

class Train : public Analysis
{
public:
    std::string name() const override { return "train"; }
    std::string title() const override { return "Training"; }
    std::string summary() const override
    {
        return "Train a built-in network or your own, and write it as TorchScript.";
    }
    bool keepsResult() const override { return true; }

    Arguments example() const override
    {
        const std::filesystem::path sample = resourceFolder() / "sample";
        return {{"train", sample / "train-images-idx3-ubyte.gz"},
                {"test", sample / "test-images-idx3-ubyte.gz"},
                {"classes", sample / "classes.txt"},
                {"epochs", "5"},
                {"learning-rate", "0.005"},
                {"out", userDataFolder() / "models" / "fashion-lenet5.pt"}};
    }

protected:
    Parameters ownParameters() const override
    {
        Parameters parameters = trainingInputParameters();
        parameters.append_range(trainingParameters(15));
        parameters.push_back(flags::train::patience);
        parameters.push_back(flags::train::allThreads);
        parameters.append_range(preprocessingParameters());
        parameters.append_range(faultParameters());
        return parameters;
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const Stopwatch total;
        const std::filesystem::path out = arguments[flags::training::out];
        const ModelDestination destination(out, arguments);
        const TrainingInputs inputs = readTrainingInputs(arguments, context);
        TrainingRequest request{
            .recipe = {inputs.network, trainingSettings(arguments)},
            .device = parseDevice(arguments[flags::common::device]),
            .threads = arguments[flags::train::allThreads] ? threadBudget() : 1,
            .modelFile = out,
            .preprocessing = inputs.preprocessing,
            .classNames = inputs.classNames,
            .angles = inputs.angles,
            .checkpointFile = destination.checkpoint(),
            .onEpoch = [&](std::span<const EpochFigures> epochs) { context.show(learningCurves(epochs)); }};
        request.recipe.settings.patience = arguments[flags::train::patience];
        applyFaultArguments(arguments, request.recipe);

        const Stopwatch clock;
        const TrainingOutcome outcome = trainModel(request, inputs.training, inputs.validation, context);
        const double seconds = clock.seconds();
        requireModel(outcome);
        if (outcome.resumedEpochs > 0)
            context.note({Finding::Severity::Note, "resumed",
                          fmt::format("{} came from the checkpoint of a run that was stopped.",
                                      counted(outcome.resumedEpochs, "epoch"))});

        Result result = learningCurves(outcome.epochs);
        result.scalars = summaryOf(request, inputs, outcome);
        Json json{{"model", out.string()},
                  {"recipe", Json::parse(recipeToJson(request.recipe))},
                  {"parameters", outcome.parameterCount},
                  {"classes", inputs.classNames},
                  {"preprocessing", Json::parse(preprocessingToJson(inputs.preprocessing))},
                  {"device", outcome.device},
                  {"training_count", inputs.training.size()},
                  {"validation_count", inputs.validation.size()},
                  {"epochs", epochsJson(outcome.epochs)},
                  {"kept_epoch", outcome.keptEpoch},
                  {"test", nullptr},
                  {"skipped", toJson(inputs.skipped)},
                  {"findings", toJson(inputs.findings)}};
        if (inputs.test.size() > 0)
            addTest(request, inputs.test, context, result, json);
        json["seconds"] = {{"training", seconds}, {"total", total.seconds()}};
        result.json = jsonText(json);
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createTrain()
{
    return std::make_unique<Train>();
}

} // namespace latentlens
