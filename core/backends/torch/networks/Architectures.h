#pragma once

#include "core/model/Preprocessing.h"

#include <cstdint>
#include <string>
#include <vector>

// The built-in networks as plain data, apart from any weights or runtime.
namespace latentlens::libtorch {

struct Parameter
{
    std::string name; ///< Within its layer, as PyTorch names it: "weight", "running_mean".
    std::vector<std::int64_t> shape;
};

struct NetworkLayer
{
    enum class Kind {
        Convolution,
        Dense,
        BatchNorm,
        Relu,
        LeakyRelu,
        Elu,
        Tanh,
        Sigmoid,
        LogSigmoid,
        MaxPool,
        AveragePool,
        GlobalAveragePool,
        GlobalMaxPool,
        Flatten,
        Dropout,
        ChannelDropout,
        Add,
        Warp,  ///< Samples its first input on the affine grid that its second describes.
        Group, ///< Gives its input the name of the block that ends there.
    };

    static constexpr int images = -1;

    Kind kind = Kind::Group;
    std::string name;
    std::vector<int> inputs; ///< Earlier layers by index, or images.
    int in = 0;              ///< Channels or features.
    int out = 0;
    int kernel = 0;
    int stride = 1;
    int padding = 0;
    bool hasBias = true;
    double rate = 0; ///< A leaky ReLU's slope, or a dropout's probability.
    bool alignCorners = false;

    /// In the order in which the operator takes them.
    std::vector<Parameter> parameters() const;
};

struct Architecture
{
    std::string name;
    ImageShape input;                 ///< The usual one.
    std::vector<NetworkLayer> layers; ///< The last gives the logits.
    /// "average" or "max" where real copies of the network differ in that. Otherwise empty.
    std::string pooling;
};

/// Changes a LeNet's two poolings, or a ResNet's global one. An empty name, or no such choice, changes
/// nothing.
void setPooling(Architecture &architecture, const std::string &pooling);

Architecture leNet5(int channels, int classes);

/// The spatial transformer network of the LSCD paper.
/// With ten classes it aligns corners, as the published network for SVHN does, and otherwise not, as for
/// GTSRB.
Architecture spatialTransformer(int classes);
/// The choice is "true", "false" or empty. Returns whether that changes the network.
bool setAlignCorners(Architecture &architecture, const std::string &choice);

/// NVIDIA's steering network, with ELU as in most of its public copies. It gives one number.
Architecture pilotNet();

/// Depth 18, 34 or 50, with torchvision's names, and with the stride in the 3 x 3 convolution as there.
Architecture resNet(int depth, int channels, int classes);

} // namespace latentlens::libtorch
