#include "core/backends/torch/training/Script.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

namespace latentlens::libtorch {
namespace {

using enum NetworkLayer::Kind;

std::string literal(double number)
{
    std::array<char, 32> text{};
    return {text.data(),
            std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::scientific).ptr};
}

std::string pair(int side)
{
    return ", [" + std::to_string(side) + ", " + std::to_string(side) + "]";
}

/// What follows the first argument.
std::string settingsOf(const NetworkLayer &layer)
{
    std::string weights = layer.hasBias ? ", self.weight, self.bias" : ", self.weight, None";
    const std::string aligned = layer.alignCorners ? "True" : "False";
    switch (layer.kind) {
    case Convolution:
        return weights + pair(layer.stride) + pair(layer.padding);
    case Dense:
        return weights;
    case BatchNorm:
        return weights + ", self.running_mean, self.running_var, self.training, 0.1, 1e-5, True";
    case LeakyRelu:
        return ", " + literal(layer.rate);
    case MaxPool:
    case AveragePool:
        return pair(layer.kernel) + pair(layer.stride) + pair(layer.padding);
    case GlobalAveragePool:
        return pair(1);
    case GlobalMaxPool:
        return ", [2, 3], True";
    case Flatten:
        return ", 1";
    case Dropout:
    case ChannelDropout:
        return ", " + literal(layer.rate) + ", self.training";
    case Add:
        return ", y";
    case Warp:
        return ", torch.affine_grid_generator(y.reshape([-1, 2, 3]), x.size(), " + aligned + "), 0, 0, " +
               aligned;
    default:
        return {};
    }
}

ScriptPart partOf(const NetworkLayer &layer)
{
    const std::string result =
        layer.kind == Group ? "x" : "torch." + operatorName(layer.kind) + "(x" + settingsOf(layer) + ")";
    const std::string arguments = layer.inputs.size() > 1 ? "x, y" : "x";
    return {layer.name, layer.parameters(),
            "def forward(self, " + arguments + "):\n    return " + result + "\n"};
}

/// A name may be a number, which no dot can take.
std::string moduleAt(const std::string &path)
{
    std::string expression = "self";
    std::istringstream names(path);
    for (std::string name; std::getline(names, name, '.');)
        expression.insert(0, "getattr(").append(", \"").append(name).append("\")");
    return expression;
}

std::string valueOf(int layer)
{
    return layer == NetworkLayer::images ? "images" : "value" + std::to_string(layer);
}

} // namespace

std::string operatorName(NetworkLayer::Kind kind)
{
    // In the order of the enumerators.
    constexpr std::array names{"conv2d",      "linear",       "batch_norm", "relu",
                               "leaky_relu",  "elu",          "tanh",       "sigmoid",
                               "log_sigmoid", "max_pool2d",   "avg_pool2d", "adaptive_avg_pool2d",
                               "amax",        "flatten",      "dropout",    "feature_dropout",
                               "add",         "grid_sampler", "identity"};
    static_assert(names.size() == std::size_t(Group) + 1);
    return names.at(std::size_t(kind));
}

std::vector<ScriptPart> scriptOf(const Architecture &architecture)
{
    std::vector<ScriptPart> parts;
    std::string forward = "def forward(self, images):\n";
    for (const NetworkLayer &layer : architecture.layers) {
        forward += "    " + valueOf(int(parts.size())) + " = " + moduleAt(layer.name) + ".forward(" +
                   valueOf(layer.inputs[0]) +
                   (layer.inputs.size() > 1 ? ", " + valueOf(layer.inputs[1]) : "") + ")\n";
        parts.push_back(partOf(layer));
    }
    forward += "    return " + valueOf(int(parts.size()) - 1) + "\n";
    parts.push_back({{}, {}, forward});
    return parts;
}

std::vector<ScriptPart> autoencoderScript(ImageShape input, int latentSize)
{
    const int values = int(input.values());
    const int hidden = std::max(256, latentSize);
    const auto dense = [](const char *name, int in, int out) { return partOf({Dense, name, {}, in, out}); };
    return {dense("encoder", values, hidden),
            dense("mean", hidden, latentSize),
            dense("log_variance", hidden, latentSize),
            dense("decoder", latentSize, hidden),
            dense("pixels", hidden, values),
            {{}, {}, R"(
def encode(self, images):
    return torch.relu(self.encoder.forward(images.flatten(1)))

def decode(self, latent, images):
    return torch.sigmoid(self.pixels.forward(torch.relu(self.decoder.forward(latent)))).view_as(images)

def forward(self, images):
    return self.decode(self.mean.forward(self.encode(images)), images)

def loss(self, images):
    hidden = self.encode(images)
    mean = self.mean.forward(hidden)
    log_variance = self.log_variance.forward(hidden)
    rebuilt = self.decode(mean + torch.randn_like(mean) * torch.exp(0.5 * log_variance), images)
    divergence = 0.5 * (mean * mean + log_variance.exp() - log_variance - 1.0).sum()
    return (torch.mse_loss(rebuilt, images, 2) + divergence) / images.size(0)
)"}};
}

} // namespace latentlens::libtorch
