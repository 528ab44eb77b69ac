#include "core/backends/torch/weights/Recognition.h"

#include "core/backends/torch/text/Wording.h"
#include "core/backends/torch/weights/TrainingState.h"
#include "core/base/Limits.h"

#include <algorithm>
#include <optional>

namespace latentlens::libtorch {
namespace {

using Tensors = std::map<std::string, StoredTensor>;
using enum Finding::Severity;

/// Counters that training and profiling leave among the weights.
bool isBookkeeping(std::string_view name)
{
    return name.ends_with("num_batches_tracked") || name.ends_with("n_averaged") ||
           name.ends_with("total_ops") || name.ends_with("total_params");
}

/// DataParallel and torch.compile add these to the name of whatever they wrap.
std::string unwrapped(const std::string &name)
{
    std::string path = "." + name;
    for (const std::string_view wrapper : {".module.", "._orig_mod."}) {
        for (std::size_t at = path.find(wrapper); at != std::string::npos; at = path.find(wrapper, at))
            path.erase(at, wrapper.size() - 1);
    }
    return path.substr(1);
}

/// By their names without wrappers, and without a prefix that all share, such as Lightning's "model.".
Tensors byPlainName(const StateDict &dict)
{
    Tensors tensors;
    for (const StoredTensor &tensor : dict.tensors) {
        if (!isBookkeeping(tensor.name) && !tensors.emplace(unwrapped(tensor.name), tensor).second)
            tensors.emplace(tensor.name + " (again)", tensor);
    }
    if (tensors.empty())
        return tensors;
    const std::string &first = tensors.begin()->first;
    const auto shared = std::ranges::mismatch(first, tensors.rbegin()->first).in1 - first.begin();
    const std::size_t prefix = std::string_view(first).substr(0, shared).rfind('.') + 1;
    Tensors plain;
    for (auto &[name, tensor] : tensors)
        plain.emplace(name.substr(prefix), std::move(tensor));
    return plain;
}

/// The layer of the first weight that the test accepts.
std::optional<std::string> layerWhere(const Tensors &tensors, const auto &accepts)
{
    constexpr std::string_view suffix = ".weight";
    for (const auto &[name, tensor] : tensors) {
        if (name.ends_with(suffix) && accepts(name, tensor.shape))
            return name.substr(0, name.size() - suffix.size());
    }
    return {};
}

/// The length of one axis of a layer's weight, or 1 where that is missing or absurd.
int sideOf(const Tensors &tensors, const std::optional<std::string> &layer, std::size_t axis)
{
    const auto weight = tensors.find(layer.value_or("") + ".weight");
    if (weight == tensors.end() || axis >= weight->second.shape.size())
        return 1;
    const std::int64_t side = weight->second.shape[axis];
    return side >= 1 && side <= limits::classes ? int(side) : 1;
}

std::optional<std::string> denseReading(const Tensors &tensors, int features)
{
    return layerWhere(
        tensors, [&](const auto &, const auto &shape) { return shape.size() == 2 && shape[1] == features; });
}

/// Everyone names these small networks differently, but no two of their layers have the same shape.
Architecture namedByShape(Architecture architecture, const Tensors &tensors)
{
    std::map<std::string, std::string> names;
    for (NetworkLayer &layer : architecture.layers) {
        const std::vector<Parameter> parameters = layer.parameters();
        const std::size_t dot = layer.name.rfind('.');
        if (!parameters.empty()) {
            const auto found = layerWhere(
                tensors, [&](const auto &, const auto &shape) { return shape == parameters[0].shape; });
            layer.name = names[layer.name] = found.value_or(layer.name);
        } else if (const auto owner = names.find(layer.name.substr(0, dot)); owner != names.end()) {
            layer.name = owner->second + layer.name.substr(dot);
        }
    }
    return architecture;
}

RecognisedNetwork asLeNet(const Tensors &tensors)
{
    const auto first = layerWhere(
        tensors, [](const auto &, const auto &shape) { return shape.size() == 4 && shape[0] == 6; });
    const Architecture plain =
        leNet5(sideOf(tensors, first, 1), sideOf(tensors, denseReading(tensors, 84), 0));
    // Many a LeNet has max pooling or tanh. Only the paper's own names vouch for the paper's choices.
    const bool isPublished = tensors.contains("conv_1.0.weight") && tensors.contains("fc_3.weight");
    return {namedByShape(plain, tensors), {}, "ReLU and no padding", isPublished};
}

RecognisedNetwork asSpatialTransformer(const Tensors &tensors)
{
    constexpr int gtsrbClasses = 43;
    const int classes = sideOf(tensors, denseReading(tensors, 350), 0);
    const Architecture plain = spatialTransformer(classes);
    return {namedByShape(plain, tensors),
            {},
            "leaky ReLU, max pooling and bilinear sampling that aligns corners only for ten classes, unless "
            "--align-corners says otherwise",
            classes == gtsrbClasses};
}

RecognisedNetwork asPilotNet(const Tensors &tensors)
{
    return {namedByShape(pilotNet(), tensors), {}, "ELU, no padding, and flattening with the channels first"};
}

RecognisedNetwork asResNet(const Tensors &tensors)
{
    const int depth = tensors.contains("layer1.0.conv3.weight")   ? 50
                      : tensors.contains("layer1.2.conv1.weight") ? 34
                                                                  : 18;
    // Fine-tuning often puts a dropout before the classifier, which renames it to fc.1.
    const auto head =
        layerWhere(tensors, [](const auto &name, const auto &) { return name.starts_with("fc."); });
    Architecture architecture = resNet(depth, sideOf(tensors, "conv1", 1), sideOf(tensors, head, 0));
    architecture.layers.back().name = head.value_or("fc");
    return {architecture, {}, "ReLU and strides as in torchvision and timm", true};
}

struct Comparison
{
    int matches = 0;
    int parameters = 0;
    std::string difference; ///< The first, or empty.
};

Comparison fill(RecognisedNetwork &network, Tensors tensors)
{
    Comparison comparison;
    const auto differs = [&](const std::string &name, const std::string &how) {
        if (comparison.difference.empty())
            comparison.difference = inQuotes(name) + " " + how;
    };
    for (const NetworkLayer &layer : network.architecture.layers) {
        for (const Parameter &parameter : layer.parameters()) {
            const std::string name = layer.name + "." + parameter.name;
            auto stored = tensors.extract(name);
            ++comparison.parameters;
            if (!stored) {
                differs(name, "is missing");
            } else if (stored.mapped().shape != parameter.shape) {
                differs(name, "is " + shapeText(stored.mapped().shape) + " instead of " +
                                  shapeText(parameter.shape));
            } else {
                if (stored.mapped().type == ElementType::Other)
                    differs(name, "is not of a floating-point type of 16, 32 or 64 bits");
                ++comparison.matches;
                network.tensors.insert(std::move(stored));
            }
        }
    }
    if (!tensors.empty())
        differs(tensors.begin()->first, "has no place in it");
    return comparison;
}

Error unknownNetwork(const Checkpoint &checkpoint, const std::string &nearMiss,
                     const std::filesystem::path &file)
{
    const std::string sources =
        ", with your own module and class, or with torchvision:NAME, timm:NAME or hf:NAME in their place.";
    if (!checkpoint.pickledModule.empty()) {
        return {Error::Kind::Model, file,
                "The file holds a whole pickled Python module, of class " +
                    inQuotes(checkpoint.pickledModule) +
                    ". Loading it would run its code, which LatentLens never does.",
                "In Python, save its weights with torch.save(model.state_dict(), \"weights.pth\"). Open that "
                "file, "
                "or export it: " +
                    exportCommand("package.module:callable", "weights.pth") + sources};
    }
    if (checkpoint.stateDicts.empty())
        return {Error::Kind::Model, file, "The file holds no named weights.",
                "Give a file that holds a model or its state_dict."};
    const auto &tensors = std::ranges::max_element(checkpoint.stateDicts, {}, [](const StateDict &one) {
                              return one.tensors.size();
                          })->tensors;
    return {Error::Kind::Model, file,
            "The file holds only weights (" + std::to_string(tensors.size()) + " tensors, such as " +
                inQuotes(tensors[0].name) + " of " + shapeText(tensors[0].shape) +
                "), and they fit no built-in network: LeNet-5, STN, PilotNet, ResNet-18, 34 or 50." +
                nearMiss,
            "Export the model with its code: " + exportCommand("package.module:callable", file) + sources};
}

std::optional<RecognisedNetwork> networkOf(const StateDict &dict, std::string &nearMiss)
{
    constexpr std::size_t fewestTensors = 5;
    if (dict.tensors.size() < fewestTensors)
        return {};
    const Tensors tensors = byPlainName(dict);
    for (const auto guess : {asLeNet, asSpatialTransformer, asPilotNet, asResNet}) {
        RecognisedNetwork network = guess(tensors);
        const Comparison comparison = fill(network, tensors);
        if (comparison.difference.empty())
            return network;
        if (2 * comparison.matches > comparison.parameters)
            nearMiss =
                " They are close to " + network.architecture.name + ", but " + comparison.difference + ".";
    }
    return {};
}

struct Copy
{
    const StateDict *dict;
    RecognisedNetwork network;
    std::vector<std::string> spares; ///< The prefixes of further copies in the same dict.
};

std::optional<Copy> copyIn(const StateDict &dict, std::string &nearMiss)
{
    if (auto whole = networkOf(dict, nearMiss))
        return Copy{&dict, std::move(*whole)};
    SortedState sorted = sortState(dict);
    if (sorted.network.tensors.empty() && sorted.spares.size() == 1)
        sorted.network = sorted.spares.extract(sorted.spares.begin()).mapped();
    auto network = networkOf(sorted.network, nearMiss);
    if (!network)
        return {};
    Copy copy{&dict, std::move(*network)};
    for (const auto &[prefix, spare] : sorted.spares) {
        if (!isCopyOf(spare, copy.network.tensors))
            return {};
        copy.spares.push_back(prefix);
    }
    return copy;
}

bool haveSameWeights(const RecognisedNetwork &one, const RecognisedNetwork &other,
                     const StorageReader &storageOf)
{
    const auto valuesOf = [&](const StoredTensor &tensor) { return readValues(tensor, storageOf(tensor)); };
    return std::ranges::equal(one.tensors, other.tensors, [&](const auto &left, const auto &right) {
        return left.first == right.first && valuesOf(left.second) == valuesOf(right.second);
    });
}

std::string keyOf(const StateDict &dict)
{
    return dict.path.empty() ? "its top level" : dict.path;
}

} // namespace

RecognisedNetwork recognise(const Checkpoint &checkpoint, const std::filesystem::path &file,
                            const StorageReader &storageOf)
{
    std::vector<Copy> copies;
    std::vector<const StateDict *> others;
    std::string nearMiss;
    for (const StateDict &dict : checkpoint.stateDicts) {
        if (auto copy = copyIn(dict, nearMiss))
            copies.push_back(std::move(*copy));
        else
            others.push_back(&dict);
    }
    if (copies.empty())
        throw unknownNetwork(checkpoint, nearMiss, file);

    const auto isSpare = [](const Copy &copy) { return namesSpareCopy(copy.dict->path); };
    Copy &chosen = *std::ranges::min_element(copies, {}, isSpare);
    for (const StateDict *other : others) {
        if (isContinuedIn(*chosen.dict, *other))
            throw Error(Error::Kind::Model, file,
                        "The weights under " + inQuotes(keyOf(*chosen.dict)) + " fit " +
                            chosen.network.architecture.name + ", but the network goes on under " +
                            inQuotes(keyOf(*other)) + ".",
                        "Export the whole model with its code: " + exportCommand("package.module:callable"));
    }
    for (const Copy &copy : copies) {
        if (&copy == &chosen || haveSameWeights(copy.network, chosen.network, storageOf))
            continue;
        if (isSpare(copy) == isSpare(chosen))
            throw Error(
                Error::Kind::Model, file,
                "The file holds different weights under " + listed({keyOf(*chosen.dict), keyOf(*copy.dict)}) +
                    ", and nothing tells which are the model's.",
                "Save those that you mean in a file of their own: torch.save(checkpoint[KEY], FILE).");
        chosen.spares.push_back(copy.dict->path);
    }
    if (!chosen.spares.empty()) {
        chosen.network.findings.push_back({Warning, "several-state-dicts",
                                           "The network's own weights are used, and not the copy under " +
                                               listed(chosen.spares) +
                                               ". To use that, save it in a file of its own."});
    }
    return std::move(chosen.network);
}

Finding assumptionOf(const RecognisedNetwork &network)
{
    const Architecture &architecture = network.architecture;
    return {network.isUsual ? Note : Warning, "assumed-architecture",
            "The file holds only weights, and their shapes are those of the built-in " + architecture.name +
                ". Weights cannot tell the rest, so this is assumed: " +
                (architecture.pooling.empty() ? "" : architecture.pooling + " pooling, ") + network.assumed +
                ". If your network differs, export it with its code instead."};
}

} // namespace latentlens::libtorch
