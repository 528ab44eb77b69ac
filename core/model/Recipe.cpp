#include "core/model/Recipe.h"

#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/model/JsonFields.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

template <typename Enum>
void readChoice(const JsonFields &fields, const char *key, const std::vector<std::string> &names, Enum &value)
{
    const auto name = fields.text(key);
    if (!name)
        return;
    const auto found = std::ranges::find(names, *name);
    if (found == names.end())
        throw BadSetting(fmt::format(R"("{}" is "{}", which LatentLens does not know)", key, *name));
    value = Enum(found - names.begin());
}

void require(bool holds, std::string_view key)
{
    if (!holds)
        throw BadSetting(fmt::format("\"{}\" is out of range", key));
}

NetworkChoice readNetwork(const JsonFields &fields)
{
    NetworkChoice network{.architecture = fields.text("architecture").value_or(""),
                          .source = fields.text("source").value_or(""),
                          .keepWeights = fields.flag("keep_weights").value_or(false),
                          .outputs = fields.integer("outputs").value_or(0)};
    require(network.outputs >= 0 && network.outputs <= limits::classes, "outputs");
    if (const std::vector sides = fields.integers("input", 3); !sides.empty())
        network.input = {sides[0], sides[1], sides[2]};
    checkSettings({.shape = network.input});
    NetworkChanges &changes = network.changes;
    readChoice(fields, "activation", activationNames(), changes.activation);
    if (const auto widths = fields.object("widths")) {
        for (const auto &entry : widths->json().items()) {
            const int width = changes.widths[entry.key()] = widths->integer(entry.key().c_str()).value_or(0);
            require(width >= 1 && width <= limits::dimensions, "widths");
        }
    }
    changes.withoutBias.insert_range(fields.texts("without_bias"));
    changes.dropout = fields.number("dropout");
    require(changes.dropout.value_or(0) >= 0 && changes.dropout.value_or(0) < 1, "dropout");
    changes.alignCorners = fields.text("align_corners").value_or("");
    changes.pooling = fields.text("pooling").value_or("");
    require(changes.pooling.empty() || changes.pooling == "max" || changes.pooling == "average", "pooling");
    return network;
}

TrainingSettings readSettings(const JsonFields &fields)
{
    TrainingSettings settings;
    settings.epochs = fields.integer("epochs").value_or(settings.epochs);
    settings.batchSize = fields.integer("batch").value_or(settings.batchSize);
    readChoice(fields, "optimiser", optimiserNames(), settings.optimiser);
    settings.learningRate = fields.number("learning_rate").value_or(settings.learningRate);
    settings.weightDecay = fields.number("weight_decay").value_or(0);
    readChoice(fields, "scheduler", schedulerNames(), settings.scheduler);
    settings.patience = fields.integer("patience").value_or(0);
    settings.clearsGradients = fields.flag("clears_gradients").value_or(true);
    settings.stepsOptimiser = fields.flag("steps_optimiser").value_or(true);
    if (const Json *seed = fields.find("seed")) {
        require(seed->is_number_unsigned(), "seed");
        settings.seed = seed->get<std::uint64_t>();
    }
    require(settings.epochs >= 0, "epochs");
    require(settings.batchSize >= 1, "batch");
    require(settings.learningRate >= 0, "learning_rate");
    require(settings.weightDecay >= 0, "weight_decay");
    require(settings.patience >= 0, "patience");
    return settings;
}

} // namespace

std::string recipeToJson(const TrainingRecipe &recipe)
{
    const auto &[network, settings] = recipe;
    const NetworkChanges &changes = network.changes;
    Json json{{"architecture", network.architecture},
              {"source", network.source.string()},
              {"keep_weights", network.keepWeights},
              {"input", {network.input.channels, network.input.height, network.input.width}},
              {"outputs", network.outputs},
              {"activation", activationNames().at(std::size_t(changes.activation))},
              {"widths", changes.widths},
              {"without_bias", changes.withoutBias},
              {"dropout", changes.dropout ? Json(*changes.dropout) : Json()},
              {"epochs", settings.epochs},
              {"batch", settings.batchSize},
              {"optimiser", optimiserNames().at(std::size_t(settings.optimiser))},
              {"learning_rate", settings.learningRate},
              {"weight_decay", settings.weightDecay},
              {"scheduler", schedulerNames().at(std::size_t(settings.scheduler))},
              {"patience", settings.patience},
              {"clears_gradients", settings.clearsGradients},
              {"steps_optimiser", settings.stepsOptimiser},
              {"seed", settings.seed}};
    if (!changes.alignCorners.empty())
        json["align_corners"] = changes.alignCorners;
    if (!changes.pooling.empty())
        json["pooling"] = changes.pooling;
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

TrainingRecipe recipeFromJson(std::string_view text)
{
    try {
        const Json parsed = parseJsonObject(text);
        return {readNetwork(JsonFields(parsed)), readSettings(JsonFields(parsed))};
    } catch (const BadSetting &fault) {
        throw Error(Error::Kind::Input, {},
                    fmt::format("The training's settings cannot be used: {}.", fault.what()),
                    "latentlens train --help gives their ranges.");
    }
}

const std::vector<std::string> &activationNames()
{
    static const std::vector<std::string> names{"own", "tanh", "sigmoid", "logsigmoid"};
    return names;
}

const std::vector<std::string> &optimiserNames()
{
    static const std::vector<std::string> names{"adam", "adamw", "adagrad", "sgd"};
    return names;
}

const std::vector<std::string> &schedulerNames()
{
    static const std::vector<std::string> names{"none", "plateau", "cosine"};
    return names;
}

const std::vector<BuiltInNetworkInfo> &builtInNetworks()
{
    static const std::vector<BuiltInNetworkInfo> networks{
        {"lenet5", "LeNet-5", {.shape = {0, 28, 28}}},
        {"stn", "STN", {.shape = {3, 32, 32}}},
        {"resnet18", "ResNet-18", {.shape = {3, 224, 224}}},
        {"resnet34", "ResNet-34", {.shape = {3, 224, 224}}},
        {"resnet50", "ResNet-50", {.shape = {3, 224, 224}}},
        {"pilotnet",
         "PilotNet",
         {.shape = {3, 66, 200}, .colour = Preprocessing::Colour::Yuv, .mean = {0.5}, .deviation = {0.5}},
         true}};
    return networks;
}

} // namespace latentlens
