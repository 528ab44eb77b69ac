#include "core/backends/torch/training/Variation.h"

#include "core/backends/torch/text/Wording.h"

#include <algorithm>
#include <array>

namespace latentlens::libtorch {
namespace {

using enum NetworkLayer::Kind;

constexpr std::int64_t mostWeights = 500'000'000;

Error refusal(const std::string &cause, const std::string &remedy)
{
    return {Error::Kind::Usage, {}, cause, remedy};
}

Architecture published(const NetworkChoice &choice)
{
    if (choice.architecture == "lenet5")
        return leNet5(choice.input.channels, choice.outputs);
    if (choice.architecture == "stn")
        return spatialTransformer(choice.outputs);
    if (choice.architecture == "pilotnet")
        return pilotNet();
    for (const int depth : {18, 34, 50}) {
        if (choice.architecture == "resnet" + std::to_string(depth))
            return resNet(depth, choice.input.channels, choice.outputs);
    }
    throw refusal("There is no built-in network " + inQuotes(choice.architecture) + ".",
                  "latentlens train --help lists them.");
}

bool isWeighted(const NetworkLayer &layer)
{
    return layer.kind == Convolution || layer.kind == Dense;
}

bool isActivation(const NetworkLayer &layer)
{
    return layer.kind == Relu || layer.kind == LeakyRelu || layer.kind == Elu;
}

NetworkLayer &weightedLayer(Architecture &architecture, const std::string &name)
{
    std::string names;
    for (NetworkLayer &layer : architecture.layers) {
        if (isWeighted(layer) && layer.name == name)
            return layer;
        if (isWeighted(layer))
            names += (names.empty() ? "" : ", ") + layer.name;
    }
    throw refusal(architecture.name + " has no convolution or dense layer " + inQuotes(name) + ".",
                  "Name one of " + names + ".");
}

void insertAfter(std::vector<NetworkLayer> &layers, int index, NetworkLayer added)
{
    for (NetworkLayer &layer : layers) {
        for (int &input : layer.inputs)
            input += input >= index;
    }
    added.inputs = {index};
    layers.insert(layers.begin() + index + 1, std::move(added));
}

void setDropout(Architecture &architecture, double rate)
{
    std::vector<NetworkLayer> &layers = architecture.layers;
    bool applies = false;
    for (NetworkLayer &layer : layers) {
        if (layer.kind == Dropout || layer.kind == ChannelDropout) {
            layer.rate = rate;
            applies = true;
        }
    }
    if (applies)
        return;
    for (int index = int(layers.size()) - 1; index > 0; --index) {
        if (isActivation(layers[index]) && layers[index - 1].kind == Dense) {
            insertAfter(layers, index,
                        {.kind = Dropout, .name = layers[index - 1].name + ".dropout", .rate = rate});
            applies = true;
        }
    }
    // A ResNet has no hidden dense layer.
    if (!applies)
        insertAfter(layers, int(layers.size()) - 2, {.kind = Dropout, .name = "dropout", .rate = rate});
}

void setActivation(Architecture &architecture, NetworkChanges::Activation activation)
{
    constexpr std::array kinds{Relu, Tanh, Sigmoid, LogSigmoid};
    // The names stay, so that a latent space can be asked for by the original's name.
    for (NetworkLayer &layer : architecture.layers) {
        if (isActivation(layer)) {
            layer.kind = kinds.at(std::size_t(activation));
            layer.rate = 0;
        }
    }
}

ImageShape outputShape(const NetworkLayer &layer, ImageShape input)
{
    const auto slid = [&](int side) {
        const int room = side + 2 * layer.padding - layer.kernel;
        return room < 0 ? 0 : room / layer.stride + 1;
    };
    switch (layer.kind) {
    case Convolution:
        return {layer.out, slid(input.height), slid(input.width)};
    case MaxPool:
    case AveragePool:
        return {input.channels, slid(input.height), slid(input.width)};
    case Dense:
        return {layer.out, 1, 1};
    case GlobalAveragePool:
    case GlobalMaxPool:
        return {input.channels, 1, 1};
    case Flatten:
        return {int(std::min<std::int64_t>(input.values(), mostWeights + 1)), 1, 1};
    default:
        return input;
    }
}

/// Gives each layer as many inputs as reach it.
void connect(Architecture &architecture)
{
    constexpr int affineNumbers = 6;
    const std::vector<ImageShape> shapes = outputShapes(architecture);
    const auto shapeOf = [&](int source) {
        return source == NetworkLayer::images ? architecture.input : shapes[source];
    };
    const std::string size =
        std::to_string(architecture.input.width) + " x " + std::to_string(architecture.input.height);
    std::int64_t weights = 0;
    for (int index = 0; index < std::ssize(shapes); ++index) {
        NetworkLayer &layer = architecture.layers[index];
        const ImageShape input = shapeOf(layer.inputs[0]);
        if (shapes[index].values() < 1)
            throw refusal("Images of " + size + " pixels are too small for " + architecture.name + ".",
                          "Give a larger --size.");
        if ((layer.kind == Add && shapeOf(layer.inputs[1]) != input) ||
            (layer.kind == Warp && shapeOf(layer.inputs[1]).channels != affineNumbers))
            throw refusal("The changed widths do not fit the layer " + inQuotes(layer.name) + ".",
                          "Change the width of another layer.");
        if (isWeighted(layer) || layer.kind == BatchNorm)
            layer.in = input.channels;
        if (layer.kind == BatchNorm)
            layer.out = input.channels;
        if (isWeighted(layer))
            weights += std::int64_t(layer.in) * layer.out * std::max(1, layer.kernel * layer.kernel);
    }
    if (weights > mostWeights)
        throw Error(Error::Kind::Limit, {},
                    "On images of " + size + " pixels, this " + architecture.name +
                        " is past the limit of 500 million weights.",
                    "Give a smaller --size, or narrower layers.");
}

} // namespace

std::vector<ImageShape> outputShapes(const Architecture &architecture)
{
    std::vector<ImageShape> shapes;
    for (const NetworkLayer &layer : architecture.layers) {
        const int source = layer.inputs[0];
        shapes.push_back(
            outputShape(layer, source == NetworkLayer::images ? architecture.input : shapes[source]));
    }
    return shapes;
}

Architecture architectureOf(const NetworkChoice &choice)
{
    Architecture architecture = published(choice);
    architecture.input = choice.input;
    const NetworkChanges &changes = choice.changes;
    if (!changes.pooling.empty() && architecture.pooling.empty())
        throw refusal(architecture.name + " has no choice of pooling.", "Leave out --pooling.");
    setPooling(architecture, changes.pooling);
    setAlignCorners(architecture, changes.alignCorners);
    for (const auto &[name, width] : changes.widths) {
        NetworkLayer &layer = weightedLayer(architecture, name);
        if (&layer == &architecture.layers.back())
            throw refusal("The layer " + inQuotes(name) + " gives the outputs, so its width cannot change.",
                          "Change the width of another layer.");
        layer.out = width;
    }
    for (const std::string &name : changes.withoutBias) {
        NetworkLayer &layer = weightedLayer(architecture, name);
        if (!layer.hasBias)
            throw refusal("The layer " + inQuotes(name) + " has no bias to remove.", "Name another layer.");
        layer.hasBias = false;
    }
    if (changes.dropout)
        setDropout(architecture, *changes.dropout);
    if (changes.activation != NetworkChanges::Activation::Own)
        setActivation(architecture, changes.activation);
    connect(architecture);
    return architecture;
}

} // namespace latentlens::libtorch
