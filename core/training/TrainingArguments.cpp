#include "core/training/TrainingArguments.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/model/OpenModel.h"
#include "core/training/RecipeFlags.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

using Type = Parameter::Type;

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
    return inGroup("Training", {{.name = "epochs",
                                 .type = Type::Integer,
                                 .label = "Epochs",
                                 .help = "How many passes to make over the images.",
                                 .defaultValue = std::to_string(defaultEpochs),
                                 .minimum = 1,
                                 .maximum = 100'000},
                                flags::recipe::batchSize,
                                flags::recipe::optimiser,
                                flags::recipe::learningRate,
                                flags::recipe::weightDecay,
                                flags::recipe::scheduler,
                                flags::recipe::seed});
}

TrainingSettings trainingSettings(const Arguments &arguments)
{
    return {.epochs = int(arguments.integer("epochs")),
            .batchSize = arguments[flags::recipe::batchSize],
            .optimiser =
                chosen<TrainingSettings::Optimiser>(arguments[flags::recipe::optimiser], optimiserNames()),
            .learningRate = arguments[flags::recipe::learningRate],
            .weightDecay = arguments[flags::recipe::weightDecay],
            .scheduler =
                chosen<TrainingSettings::Scheduler>(arguments[flags::recipe::scheduler], schedulerNames()),
            .seed = std::uint64_t(arguments[flags::recipe::seed])};
}

Parameters faultParameters()
{
    return inGroup("Faults", {flags::recipe::activation, flags::recipe::width, flags::recipe::noBias,
                              flags::recipe::dropout, flags::recipe::noZeroGrad, flags::recipe::noStep});
}

void applyFaultArguments(const Arguments &arguments, TrainingRecipe &recipe)
{
    NetworkChanges &changes = recipe.network.changes;
    changes.alignCorners =
        arguments.has("align-corners") ? arguments.text("align-corners") : changes.alignCorners;
    if (arguments.has(flags::recipe::activation))
        changes.activation =
            chosen<NetworkChanges::Activation>(arguments[flags::recipe::activation], activationNames());
    for (const std::string &text : arguments[flags::recipe::width]) {
        const std::vector<std::string> parts = split(text, '=');
        const std::int64_t width = parts.size() == 2 ? parseInteger(parts[1]).value_or(0) : 0;
        if (width < 1 || width > limits::dimensions)
            throw Error(
                Error::Kind::Usage, {}, fmt::format("--width cannot be \"{}\".", text),
                fmt::format("Give a layer and a number from 1 to {}, such as conv1=40.", limits::dimensions));
        changes.widths[parts[0]] = int(width);
    }
    changes.withoutBias.insert_range(arguments[flags::recipe::noBias]);
    if (arguments.has(flags::recipe::dropout))
        changes.dropout = arguments[flags::recipe::dropout];
    recipe.settings.clearsGradients = !arguments[flags::recipe::noZeroGrad];
    recipe.settings.stepsOptimiser = !arguments[flags::recipe::noStep];
}

} // namespace latentlens
