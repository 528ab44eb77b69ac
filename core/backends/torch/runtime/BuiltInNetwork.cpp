#include "core/backends/torch/runtime/BuiltInNetwork.h"

#include "core/backends/torch/runtime/Executable.h"
#include "core/backends/torch/runtime/Recorder.h"

#include <ATen/ops/affine_grid_generator.h>
#include <ATen/ops/grid_sampler.h>

namespace latentlens::libtorch {
namespace {

using enum NetworkLayer::Kind;

struct OperatorCall
{
    std::string kind;
    Stack settings; ///< The arguments after the inputs and the parameters.
    const char *overload = "";
};

OperatorCall operatorOf(const NetworkLayer &layer)
{
    const auto square = [](std::int64_t side) { return Shape{side, side}; };
    const Shape kernel = square(layer.kernel);
    const Shape stride = square(layer.stride);
    const Shape padding = square(layer.padding);
    switch (layer.kind) {
    case Convolution:
        return {"conv2d", {stride, padding, square(1), 1}};
    case Dense:
        return {"linear"};
    case BatchNorm:
        // Not training, PyTorch's default momentum and epsilon, and cuDNN allowed.
        return {"batch_norm", {false, 0.1, 1e-5, true}};
    case Relu:
        return {"relu"};
    case LeakyRelu:
        return {"leaky_relu", {layer.rate}};
    case Elu:
        return {"elu", {1, 1, 1}};
    case MaxPool:
        return {"max_pool2d", {kernel, stride, padding, square(1), false}};
    case AveragePool:
        return {"avg_pool2d", {kernel, stride, padding, false, true, c10::IValue()}};
    case GlobalAveragePool:
        return {"adaptive_avg_pool2d", {square(1)}};
    case GlobalMaxPool:
        return {"amax", {Shape{2, 3}, true}};
    case Flatten:
        return {"flatten", {1, -1}, "using_ints"};
    case Add:
        return {"add", {1}, "Tensor"};
    default:
        throw std::logic_error("the layer " + layer.name + " has no operator");
    }
}

Operation warp(bool alignCorners)
{
    return [alignCorners](Stack &stack) {
        constexpr int bilinear = 0;
        constexpr int zerosOutside = 0;
        const at::Tensor &images = stack[0].toTensor();
        const at::Tensor grid =
            at::affine_grid_generator(stack[1].toTensor().reshape({-1, 2, 3}), images.sizes(), alignCorners);
        stack = {at::grid_sampler(images, grid, bilinear, zerosOutside, alignCorners)};
    };
}

class BuiltInNetwork final : public Network
{
public:
    BuiltInNetwork(Architecture architecture, Weights weights)
        : m_architecture(std::move(architecture))
        , m_weights(std::move(weights))
    {
    }

    Recording record(const at::Tensor &images, InputLayout layout) const override
    {
        Recorder recorder;
        const Traced input = recorder.input(images, layout);
        std::vector<Traced> outputs;
        for (const NetworkLayer &layer : m_architecture.layers) {
            std::vector<Traced> arguments;
            arguments.reserve(layer.inputs.size());
            for (const int source : layer.inputs)
                arguments.push_back(source == NetworkLayer::images ? input : outputs[source]);
            recorder.enterModule(layer.name);
            outputs.push_back(apply(layer, std::move(arguments), recorder));
            if (layer.kind != Dropout && layer.kind != ChannelDropout)
                recorder.markModule(layer.name, outputs.back().value);
        }
        return recorder.finish(outputs.back().value);
    }

private:
    Traced apply(const NetworkLayer &layer, std::vector<Traced> arguments, Recorder &recorder) const
    {
        if (layer.kind == Group || layer.kind == Dropout || layer.kind == ChannelDropout)
            return arguments[0];
        if (layer.kind == Warp)
            return recorder.apply("grid_sampler", warp(layer.alignCorners), arguments)[0];
        for (const Parameter &parameter : layer.parameters())
            arguments.push_back(recorder.constant(m_weights.at(layer.name + "." + parameter.name)));
        if (!layer.hasBias)
            arguments.push_back(recorder.constant({}));
        const OperatorCall call = operatorOf(layer);
        for (const c10::IValue &setting : call.settings)
            arguments.push_back(recorder.constant(setting));
        return recorder.apply(call.kind, findOperation(("aten::" + call.kind).c_str(), call.overload),
                              arguments)[0];
    }

    Architecture m_architecture;
    Weights m_weights;
};

} // namespace

std::shared_ptr<const Network> makeBuiltInNetwork(Architecture architecture, Weights weights)
{
    return std::make_shared<BuiltInNetwork>(std::move(architecture), std::move(weights));
}

} // namespace latentlens::libtorch
