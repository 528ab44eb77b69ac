#include "core/backends/torch/runtime/Trainable.h"

#include "core/backends/torch/runtime/Planner.h"
#include "core/backends/torch/text/Wording.h"
#include "core/backends/torch/training/Script.h"
#include "core/backends/torch/training/Variation.h"
#include "core/base/Random.h"

#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/jit/api/function_impl.h>
#include <torch/csrc/jit/ir/constants.h>
#include <torch/csrc/jit/passes/inliner.h>
#include <torch/csrc/jit/serialization/import.h>

#include <sstream>

namespace latentlens::libtorch {
namespace {

namespace fs = std::filesystem;
namespace jit = torch::jit;

constexpr const char *otherWays =
    "Save it with torch.jit.script(model).save(FILE), or train a built-in network with --arch.";

/// Made with its parents if it is new.
jit::Module moduleAt(jit::Module module, const std::string &path)
{
    std::istringstream names(path);
    for (std::string name; std::getline(names, name, '.');) {
        if (!module.hasattr(name)) {
            jit::Module child("Layer", module._ivalue()->compilation_unit(), true);
            child.register_attribute("training", c10::BoolType::get(), false);
            module.register_module(name, child);
        }
        module = module.attr(name).toModule();
    }
    return module;
}

jit::Module buildModule(const std::vector<ScriptPart> &parts)
{
    jit::Module root("Network");
    root.register_attribute("training", c10::BoolType::get(), false);
    for (const ScriptPart &part : parts) {
        jit::Module module = moduleAt(root, part.path);
        for (const Parameter &parameter : part.parameters) {
            if (parameter.name.starts_with("running_"))
                module.register_buffer(parameter.name, at::zeros(parameter.shape));
            else
                module.register_parameter(parameter.name, at::zeros(parameter.shape), false);
        }
        module.define(part.methods);
    }
    return root;
}

/// Keyed by its name, so that a change to one layer leaves the others' first weights as they were.
void fillUniformly(const at::Tensor &tensor, double bound, std::uint64_t seed, const std::string &name)
{
    for (const char letter : name)
        seed = RandomStream(seed, std::uint8_t(letter)).next();
    RandomStream random(seed);
    const at::Tensor values = at::zeros(tensor.sizes());
    for (float &value : std::span(values.data_ptr<float>(), values.numel()))
        value = float((2 * random.uniform() - 1) * bound);
    tensor.copy_(values);
}

/// As PyTorch's own layers start. Any other vector, such as a learnt scale, keeps its value.
void initialise(const jit::Module &root, std::uint64_t seed)
{
    const auto boundOf = [](const at::Tensor &weight) {
        return std::sqrt(double(weight.size(0)) / double(weight.numel()));
    };
    for (const auto &[path, module] : root.named_modules()) {
        const c10::IValue weight = module.attr("weight", c10::IValue());
        const bool isLayer = weight.isTensor() && weight.toTensor().dim() > 1;
        const bool isNormalisation = !isLayer && (module.hasattr("bias") || module.hasattr("running_var"));
        for (const auto &[name, tensor] : module.named_parameters(false)) {
            const std::string fullName = std::string(path).append(".").append(name);
            if (tensor.dim() > 1)
                fillUniformly(tensor, boundOf(tensor), seed, fullName);
            else if (name == "bias" && isLayer)
                fillUniformly(tensor, boundOf(weight.toTensor()), seed, fullName);
            else if (name.find("bias") != std::string::npos)
                tensor.zero_();
            else if (name == "weight" && isNormalisation)
                tensor.fill_(1);
        }
        for (const auto &[name, tensor] : module.named_buffers(false)) {
            if (name == "running_mean" || name == "running_var" || name == "num_batches_tracked")
                tensor.fill_(int(name == "running_var"));
        }
    }
}

void startWarpsAsIdentity(const jit::Module &root, const Architecture &architecture)
{
    for (const NetworkLayer &layer : architecture.layers) {
        if (layer.kind != NetworkLayer::Kind::Warp)
            continue;
        for (const auto &[name, tensor] :
             moduleAt(root, architecture.layers[layer.inputs[1]].name).named_parameters(false)) {
            tensor.zero_();
            if (name == "bias")
                tensor.slice(0, 0, 5, 4).fill_(1); // The diagonal of a matrix of 2 x 3.
        }
    }
}

/// In the order in which a pass uses them, which unlike their names is the same in every copy of a network.
std::vector<at::Tensor> weightsInUse(const fs::path &file, ModelFormat format, ImageShape input)
{
    const InferenceScope scope;
    const LoadedNetwork loaded =
        format == ModelFormat::TorchScript ? loadTorchScript(file) : loadWeights(file, format);
    const FittedNetwork fitted = fitNetwork(loaded, file, input);
    const Program &program = fitted.recording.program;
    std::vector<at::Tensor> weights;
    for (const Step &step : program.steps) {
        for (const Slot slot : step.inputs) {
            const auto &constant = program.values[slot].constant;
            if ((step.isConvolution() || step.is({"linear", "batch_norm"})) && constant &&
                constant->isTensor() && constant->toTensor().defined())
                weights.push_back(constant->toTensor());
        }
    }
    return weights;
}

void copyWeights(const jit::Module &root, const std::vector<ScriptPart> &parts,
                 const std::vector<at::Tensor> &weights, const NetworkChoice &choice)
{
    std::vector<at::Tensor> own;
    for (const ScriptPart &part : parts) {
        for (const Parameter &parameter : part.parameters)
            own.push_back(moduleAt(root, part.path).attr(parameter.name).toTensor());
    }
    if (!std::ranges::equal(own, weights, [](const at::Tensor &one, const at::Tensor &other) {
            return one.sizes() == other.sizes();
        }))
        throw Error(Error::Kind::Model, choice.source,
                    "Its weights do not fit the built-in network " + choice.architecture + ".",
                    "Choose another network, or start from random weights.");
    for (std::size_t index = 0; index < own.size(); ++index)
        own[index].copy_(weights[index]);
}

Trainable withPlainForward(jit::Module module, std::optional<Architecture> architecture = {})
{
    return {module, std::move(architecture), [module](const at::Tensor &images, bool isTraining) mutable {
                module.train(isTraining);
                return module.forward({images}).toTensor();
            }};
}

Trainable builtIn(const TrainingRecipe &recipe, ModelFormat format)
{
    const NetworkChoice &choice = recipe.network;
    Architecture architecture = architectureOf(choice);
    const std::vector<ScriptPart> parts = scriptOf(architecture);
    const jit::Module module = buildModule(parts);
    if (choice.keepWeights) {
        copyWeights(module, parts, weightsInUse(choice.source, format, choice.input), choice);
    } else {
        initialise(module, recipe.settings.seed);
        startWarpsAsIdentity(module, architecture);
    }
    return withPlainForward(module, std::move(architecture));
}

Trainable autoencoder(const TrainingRecipe &recipe)
{
    const NetworkChoice &choice = recipe.network;
    if (choice.keepWeights)
        return withPlainForward(jit::load(choice.source.string(), c10::kCPU));
    const jit::Module module = buildModule(autoencoderScript(choice.input, choice.outputs));
    initialise(module, recipe.settings.seed);
    return withPlainForward(module);
}

/// An operator whose mode is a constant, as in every trace.
struct FixedMode
{
    jit::Node *node;
    std::size_t input;
    bool isTraining;
};

void findFixedModes(jit::Block &block, std::vector<FixedMode> &found)
{
    for (jit::Node *node : block.nodes()) {
        for (jit::Block *inner : node->blocks())
            findFixedModes(*inner, found);
        const std::string kind = node->kind().toUnqualString();
        const bool isDropout = kind.find("dropout") != std::string::npos && node->inputs().size() == 3;
        if (!isDropout && kind != "batch_norm")
            continue;
        const std::size_t input = isDropout ? 2 : 5;
        const bool isAlikeInBothModes =
            isDropout ? jit::constant_as<double>(node->input(1)) == 0.0 : node->input(3)->mustBeNone();
        if (const auto mode = jit::constant_as<bool>(node->input(input)); mode && !isAlikeInBothModes)
            found.push_back({node, input, *mode});
    }
}

/// The passes in evaluation mode and in training mode. They differ if it was traced in training mode.
std::array<std::shared_ptr<jit::GraphFunction>, 2> passesOf(const jit::Module &module, const fs::path &file)
{
    const jit::Method forward = module.get_method("forward");
    const auto evaluation = forward.graph()->copy();
    jit::Inline(*evaluation);
    const auto training = evaluation->copy();
    std::vector<FixedMode> modes;
    findFixedModes(*evaluation->block(), modes);
    if (std::ranges::any_of(modes, [](const FixedMode &mode) { return !mode.isTraining; }))
        throw Error(
            Error::Kind::Model, file,
            "It was traced in evaluation mode, so its graph has lost its dropout or batch statistics.",
            "Save it with torch.jit.script(model).save(FILE), trace it after model.train(), or train a "
            "built-in network with --arch.");
    for (const FixedMode &mode : modes) {
        const jit::WithInsertPoint point(mode.node);
        mode.node->replaceInput(mode.input, evaluation->insertConstant(false));
    }
    const auto pass = [&](const std::shared_ptr<jit::Graph> &graph) {
        auto function = std::make_shared<jit::GraphFunction>("forward", graph, nullptr);
        function->setSchema(forward.function().getSchema());
        return function;
    };
    return {pass(evaluation), pass(training)};
}

/// The first output that has a row of scores for each image.
at::Tensor scoresIn(const c10::IValue &result, at::IntArrayRef shape)
{
    if (result.isTensor()) {
        const at::Tensor &tensor = result.toTensor();
        const bool fits =
            tensor.dim() > 0 && tensor.size(0) == shape[0] && tensor.numel() == shape[0] * shape[1];
        return fits && tensor.is_floating_point() ? tensor.reshape(shape) : at::Tensor();
    }
    std::vector<c10::IValue> parts;
    if (result.isTuple())
        parts = result.toTupleRef().elements().vec();
    if (result.isList())
        parts = result.toListRef().vec();
    if (result.isGenericDict()) {
        for (const auto &entry : result.toGenericDict())
            parts.push_back(entry.value());
    }
    for (const c10::IValue &part : parts) {
        if (at::Tensor scores = scoresIn(part, shape); scores.defined())
            return scores;
    }
    return {};
}

InputLayout layoutOf(const NetworkChoice &choice)
{
    const InferenceScope scope;
    return fitNetwork(loadTorchScript(choice.source), choice.source, choice.input).layout;
}

Trainable ownGraph(const TrainingRecipe &recipe, ModelFormat format)
{
    const NetworkChoice &choice = recipe.network;
    const fs::path &file = choice.source;
    if (format != ModelFormat::TorchScript)
        throw Error(Error::Kind::Model, file, "It holds weights without their graph.", otherWays);
    if (choice.changes != NetworkChanges())
        throw Error(Error::Kind::Usage, file, "The layers of a TorchScript graph cannot be changed.",
                    "Train a built-in network with --arch, or change the network in Python.");
    const InputLayout layout = layoutOf(choice);
    jit::Module module = jit::load(file.string(), c10::kCPU);
    if (module.parameters().size() == 0)
        throw Error(Error::Kind::Model, file,
                    "It is frozen or quantised, so it has no weights that can be trained.", otherWays);
    for (const at::Tensor &parameter : module.parameters()) {
        if (parameter.scalar_type() != at::kFloat)
            throw Error(Error::Kind::Model, file, "Its weights are not in single precision.",
                        "Save it again after model.float().");
    }
    const auto scores = [module, passes = passesOf(module, file), layout, choice](const at::Tensor &images,
                                                                                  bool isTraining) mutable {
        module.train(isTraining);
        const at::Tensor input = layout == InputLayout::Flat ? images.flatten(1)
                                 : layout == InputLayout::ChannelsLast
                                     ? images.permute({0, 2, 3, 1}).contiguous()
                                     : images;
        // A graph may normalise its input in place.
        at::Tensor found = scoresIn((*passes.at(isTraining))({module._ivalue(), input.clone()}),
                                    {images.size(0), choice.outputs});
        if (!found.defined())
            throw Error(Error::Kind::Model, choice.source,
                        "It gives no row of " + std::to_string(choice.outputs) + " scores for each image.",
                        otherWays);
        return found;
    };
    Trainable trainable{module, {}, scores};

    // Cross-entropy wants logits, and the logarithm of a softmax will do.
    const at::Tensor probe = at::zeros({3, choice.input.channels, choice.input.height, choice.input.width});
    fillUniformly(probe, 1, 0, {});
    const at::Tensor answer = trainable.forward(probe, false);
    if (choice.outputs > 1 && answer.min().item<float>() >= 0 &&
        answer.sum(1).allclose(at::ones({3}), 1e-4)) {
        trainable.forward = [probabilities = trainable.forward](const at::Tensor &images, bool isTraining) {
            return probabilities(images, isTraining).clamp_min(1e-30).log();
        };
    }
    if (!choice.keepWeights)
        initialise(module, recipe.settings.seed);
    return trainable;
}

} // namespace

Trainable makeTrainable(const TrainingRecipe &recipe, ModelFormat sourceFormat)
{
    const NetworkChoice &choice = recipe.network;
    if (sourceFormat == ModelFormat::Onnx)
        throw Error(Error::Kind::Model, choice.source, "An ONNX graph cannot be trained.", otherWays);
    const at::NoGradGuard noGradients;
    if (choice.architecture == autoencoderNetwork)
        return autoencoder(recipe);
    return choice.architecture.empty() ? ownGraph(recipe, sourceFormat) : builtIn(recipe, sourceFormat);
}

} // namespace latentlens::libtorch
