#include "core/backends/torch/networks/Architectures.h"

#include <array>

#include <utility>

namespace latentlens::libtorch {
namespace {

using enum NetworkLayer::Kind;

/// Appends layers. Each reads the one before, unless from() says otherwise.
class Builder
{
public:
    Builder(std::string name, ImageShape input, std::string pooling = {})
        : m_architecture{std::move(name), input, {}, std::move(pooling)}
    {
    }

    int last() const { return int(m_architecture.layers.size()) - 1; }

    Builder &from(int layer)
    {
        m_source = layer;
        return *this;
    }

    Builder &add(NetworkLayer layer)
    {
        layer.inputs.insert(layer.inputs.begin(), m_source);
        m_architecture.layers.push_back(std::move(layer));
        return from(last());
    }

    Builder &convolution(const std::string &name, int in, int out, int kernel)
    {
        return add({Convolution, name, {}, in, out, kernel});
    }

    Builder &dense(const std::string &name, int in, int out) { return add({Dense, name, {}, in, out}); }
    Builder &batchNorm(const std::string &name, int channels)
    {
        return add({BatchNorm, name, {}, channels, channels});
    }
    Builder &relu(const std::string &name) { return add({Relu, name}); }

    Builder &halve(NetworkLayer::Kind pooling, const std::string &name)
    {
        return add({.kind = pooling, .name = name, .kernel = 2, .stride = 2});
    }

    /// A ResNet's convolution: padded to keep its size, and with a batch normalisation for a bias.
    Builder &normalised(const std::string &name, const std::string &norm, int in, int out, int kernel,
                        int stride)
    {
        return add({Convolution, name, {}, in, out, kernel, stride, kernel / 2, false}).batchNorm(norm, out);
    }

    Architecture finish() { return std::move(m_architecture); }

private:
    Architecture m_architecture;
    int m_source = NetworkLayer::images;
};

/// Returns its output channels.
int addResidualBlock(Builder &net, const std::string &name, bool isBottleneck, int in, int width, int stride)
{
    const int out = isBottleneck ? 4 * width : width;
    int shortcut = net.last();
    if (isBottleneck) {
        net.normalised(name + ".conv1", name + ".bn1", in, width, 1, 1).relu(name + ".relu");
        net.normalised(name + ".conv2", name + ".bn2", width, width, 3, stride).relu(name + ".relu_1");
        net.normalised(name + ".conv3", name + ".bn3", width, out, 1, 1);
    } else {
        net.normalised(name + ".conv1", name + ".bn1", in, width, 3, stride).relu(name + ".relu");
        net.normalised(name + ".conv2", name + ".bn2", width, out, 3, 1);
    }
    const int branch = net.last();
    if (stride != 1 || in != out) {
        net.from(shortcut).normalised(name + ".downsample.0", name + ".downsample.1", in, out, 1, stride);
        shortcut = net.add({Group, name + ".downsample"}).last();
    }
    net.from(branch).add({Add, name + ".add", {shortcut}});
    net.relu(name + (isBottleneck ? ".relu_2" : ".relu_1")).add({Group, name});
    return out;
}

} // namespace

std::vector<Parameter> NetworkLayer::parameters() const
{
    if (kind == BatchNorm)
        return {{"weight", {out}}, {"bias", {out}}, {"running_mean", {out}}, {"running_var", {out}}};
    if (kind != Convolution && kind != Dense)
        return {};
    std::vector<Parameter> found{{"weight", {out, in}}};
    if (kind == Convolution)
        found[0].shape.resize(4, kernel);
    if (hasBias)
        found.push_back({"bias", {out}});
    return found;
}

void setPooling(Architecture &architecture, const std::string &pooling)
{
    if (pooling != "max" || architecture.pooling.empty())
        return;
    architecture.pooling = pooling;
    for (NetworkLayer &layer : architecture.layers) {
        if (layer.kind == AveragePool)
            layer.kind = MaxPool;
        else if (layer.kind == GlobalAveragePool)
            layer.kind = GlobalMaxPool;
    }
}

Architecture leNet5(int channels, int classes)
{
    Builder net("LeNet-5", {channels, 28, 28}, "average");
    net.convolution("conv1", channels, 6, 5).relu("conv1.relu").halve(AveragePool, "conv1.pool");
    net.convolution("conv2", 6, 16, 5).relu("conv2.relu").halve(AveragePool, "conv2.pool");
    net.add({Flatten, "flatten"});
    net.dense("fc1", 256, 120).relu("fc1.relu").dense("fc2", 120, 84).relu("fc2.relu");
    return net.dense("fc3", 84, classes).finish();
}

bool setAlignCorners(Architecture &architecture, const std::string &choice)
{
    bool changes = false;
    for (auto &layer : architecture.layers) {
        if (layer.kind == Warp && !choice.empty())
            changes = std::exchange(layer.alignCorners, choice == "true") != (choice == "true");
    }
    return changes;
}

Architecture spatialTransformer(int classes)
{
    Builder net("STN", {3, 32, 32});
    net.convolution("localization.0", 3, 8, 7)
        .halve(MaxPool, "localization.0.pool")
        .relu("localization.0.relu");
    net.convolution("localization.3", 8, 10, 5)
        .halve(MaxPool, "localization.3.pool")
        .relu("localization.3.relu");
    net.add({Flatten, "flatten"}).dense("fc_loc.0", 160, 32).relu("fc_loc.0.relu").dense("fc_loc.2", 32, 6);
    const int transform = net.last();
    net.from(NetworkLayer::images)
        .add({.kind = Warp, .name = "grid_sampler", .inputs = {transform}, .alignCorners = classes == 10});

    constexpr std::array channels{3, 100, 150, 250};
    for (int block = 1; block < std::ssize(channels); ++block) {
        const std::string number = std::to_string(block);
        const std::string name = "conv" + number;
        net.convolution(name, channels[block - 1], channels[block], block == 1 ? 5 : 3);
        net.add({.kind = LeakyRelu, .name = name + ".leaky_relu", .rate = 0.01})
            .halve(MaxPool, name + ".pool");
        net.batchNorm("bn" + number, channels[block]);
        net.add({.kind = ChannelDropout, .name = name + ".dropout", .rate = 0.5});
    }
    net.add({Flatten, "flatten_1"}).dense("fc1", 1000, 350).relu("fc1.relu");
    net.add({.kind = Dropout, .name = "fc1.dropout", .rate = 0.5});
    return net.dense("fc2", 350, classes).finish();
}

Architecture pilotNet()
{
    Builder net("PilotNet", {3, 66, 200});
    constexpr std::array channels{3, 24, 36, 48, 64, 64};
    for (int layer = 1; layer < std::ssize(channels); ++layer) {
        const std::string name = "conv" + std::to_string(layer);
        const bool halves = layer <= 3;
        net.add(
            {Convolution, name, {}, channels[layer - 1], channels[layer], halves ? 5 : 3, halves ? 2 : 1});
        net.add({Elu, name + ".elu"});
    }
    net.add({Flatten, "flatten"});
    constexpr std::array units{1152, 100, 50, 10};
    for (int layer = 1; layer < std::ssize(units); ++layer) {
        const std::string name = "fc" + std::to_string(layer);
        net.dense(name, units[layer - 1], units[layer]).add({Elu, name + ".elu"});
    }
    return net.dense("fc4", units.back(), 1).finish();
}

Architecture resNet(int depth, int channels, int classes)
{
    Builder net("ResNet-" + std::to_string(depth), {channels, 224, 224}, "average");
    net.normalised("conv1", "bn1", channels, 64, 7, 2).relu("relu");
    net.add({.kind = MaxPool, .name = "maxpool", .kernel = 3, .stride = 2, .padding = 1});
    const std::array blocks = depth == 18 ? std::array{2, 2, 2, 2} : std::array{3, 4, 6, 3};
    int features = 64;
    for (int stage = 0; stage < std::ssize(blocks); ++stage) {
        const std::string name = "layer" + std::to_string(stage + 1);
        for (int block = 0; block < blocks[stage]; ++block) {
            features = addResidualBlock(net, name + "." + std::to_string(block), depth == 50, features,
                                        64 << stage, stage > 0 && block == 0 ? 2 : 1);
        }
        net.add({Group, name});
    }
    net.add({GlobalAveragePool, "avgpool"}).add({Flatten, "flatten"});
    return net.dense("fc", features, classes).finish();
}

} // namespace latentlens::libtorch
