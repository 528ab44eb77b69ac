#include "core/analyses/training/TrainingArguments.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/model/OpenModel.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

using Type = Parameter::Type;

Parameters inGroup(const std::string &group, Parameters parameters)
{
    for (Parameter &parameter : parameters)
        parameter.group = group;
    return parameters;
}

template <typename Enum>
Enum chosen(const std::string &word, const std::vector<std::string> &names)
{
    return Enum(std::ranges::find(names, word) - names.begin());
}

} // namespace

Parameter architectureParameter(std::string help)
{
    Parameter parameter{.name = "arch", .type = Type::Choice, .label = "Network", .help = std::move(help)};
    for (const BuiltInNetworkInfo &network : builtInNetworks()) {
        parameter.choices.push_back(network.name);
        parameter.choiceTitles.push_back(network.title);
    }
    return parameter;
}

const BuiltInNetworkInfo &builtInNetworkNamed(const std::string &name)
{
    return *std::ranges::find(builtInNetworks(), name, &BuiltInNetworkInfo::name);
}

Parameters trainingParameters(int defaultEpochs)
{
    return inGroup(
        "Training",
        {{.name = "epochs",
          .type = Type::Integer,
          .label = "Epochs",
          .help = "How many passes to make over the images.",
          .defaultValue = std::to_string(defaultEpochs),
          .minimum = 1,
          .maximum = 100'000},
         {.name = "batch-size",
          .type = Type::Integer,
          .label = "Batch size",
          .help = "How many images make one step.",
          .defaultValue = "128",
          .minimum = 1,
          .maximum = 1'000'000},
         {.name = "optimiser",
          .type = Type::Choice,
          .label = "Optimiser",
          .help = "As PyTorch's, with its defaults. SGD has a momentum of 0.9.",
          .defaultValue = "adam",
          .choices = optimiserNames(),
          .choiceTitles = {"Adam", "AdamW", "Adagrad", "SGD"}},
         {.name = "learning-rate",
          .type = Type::Number,
          .label = "Learning rate",
          .help = "The rate at the start.",
          .defaultValue = "0.001",
          .minimum = 0},
         {.name = "weight-decay",
          .type = Type::Number,
          .label = "Weight decay",
          .help = "The optimiser's pull towards zero.",
          .defaultValue = "0",
          .minimum = 0},
         {.name = "scheduler",
          .type = Type::Choice,
          .label = "Scheduler",
          .help = "cosine lowers the rate to 0 over all steps. plateau halves it after two epochs without a "
                  "lower validation loss.",
          .defaultValue = "cosine",
          .choices = schedulerNames(),
          .choiceTitles = {"Constant rate", "Halve on a plateau", "Cosine"}},
         {.name = "seed",
          .type = Type::Integer,
          .label = "Seed",
          .help = "Decides the first weights, the images that are held out, their order and the dropout.",
          .defaultValue = "0",
          .minimum = 0}});
}

TrainingSettings trainingSettings(const Arguments &arguments)
{
    return {.epochs = int(arguments.integer("epochs")),
            .batchSize = int(arguments.integer("batch-size")),
            .optimiser = chosen<TrainingSettings::Optimiser>(arguments.text("optimiser"), optimiserNames()),
            .learningRate = arguments.number("learning-rate"),
            .weightDecay = arguments.number("weight-decay"),
            .scheduler = chosen<TrainingSettings::Scheduler>(arguments.text("scheduler"), schedulerNames()),
            .seed = std::uint64_t(arguments.integer("seed"))};
}

Parameters faultParameters()
{
    return inGroup(
        "Faults",
        {{.name = "activation",
          .type = Type::Choice,
          .label = "Activation",
          .help = "Takes the place of every activation of a built-in network.",
          .defaultValue = "own",
          .choices = activationNames(),
          .choiceTitles = {"The network's own", "Tanh", "Sigmoid", "LogSigmoid"}},
         {.name = "width",
          .type = Type::Texts,
          .label = "Layer widths",
          .help = "A layer's channels or units, such as conv1=40. May be given several times.",
          .placeholder = "LAYER=N"},
         {.name = "no-bias",
          .type = Type::Texts,
          .label = "Layers without bias",
          .help = "Removes a layer's bias. May be given several times.",
          .placeholder = "LAYER"},
         {.name = "dropout",
          .type = Type::Number,
          .label = "Dropout",
          .help =
              "The rate of every dropout. A network that has none gains one after each hidden dense layer.",
          .minimum = 0,
          .maximum = 0.99},
         {"no-zero-grad", Type::Flag, "Never clear the gradients", "Lets the gradients of all steps add up."},
         {"no-step", Type::Flag, "Never step the optimiser", "Leaves the weights as they started."}});
}

void applyFaultArguments(const Arguments &arguments, TrainingRecipe &recipe)
{
    NetworkChanges &changes = recipe.network.changes;
    if (arguments.has("activation"))
        changes.activation =
            chosen<NetworkChanges::Activation>(arguments.text("activation"), activationNames());
    for (const std::string &text : arguments.texts("width")) {
        const std::vector<std::string> parts = split(text, '=');
        const std::int64_t width = parts.size() == 2 ? parseInteger(parts[1]).value_or(0) : 0;
        if (width < 1 || width > limits::dimensions)
            throw Error(
                Error::Kind::Usage, {}, fmt::format("--width cannot be \"{}\".", text),
                fmt::format("Give a layer and a number from 1 to {}, such as conv1=40.", limits::dimensions));
        changes.widths[parts[0]] = int(width);
    }
    changes.withoutBias.insert_range(arguments.texts("no-bias"));
    if (arguments.has("dropout"))
        changes.dropout = arguments.number("dropout");
    recipe.settings.clearsGradients = !arguments.flag("no-zero-grad");
    recipe.settings.stepsOptimiser = !arguments.flag("no-step");
}

} // namespace latentlens
