#include "core/backends/torch/runtime/Device.h"
#include "core/backends/torch/runtime/GraphWalker.h"
#include "core/backends/torch/text/Wording.h"

#include <ATen/ops/zeros.h>
#include <caffe2/serialize/inline_container.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/serialization/import.h>
#include <torch/csrc/jit/serialization/import_read.h>

#include <mutex>

namespace latentlens::libtorch {
namespace {

namespace fs = std::filesystem;
namespace jit = torch::jit;

class ScriptNetwork final : public Network, public std::enable_shared_from_this<ScriptNetwork>
{
public:
    explicit ScriptNetwork(const jit::Module &module)
        : m_module(module)
    {
    }

    Recording record(const at::Tensor &images, InputLayout layout) const override
    {
        // Nodes look up their operators lazily.
        const std::lock_guard lock(m_mutex);
        Recording recording = recordForward(m_module, images, layout);
        recording.program.owner = shared_from_this();
        return recording;
    }

private:
    jit::Module m_module;
    mutable std::mutex m_mutex;
};

/// The shape of the example that the model was traced with. Scripted and older archives have none.
Shape tracedShape(caffe2::serialize::PyTorchStreamReader &archive)
{
    if (!archive.hasRecord("traced_inputs.pkl"))
        return {};
    const c10::IValue methods =
        jit::readArchiveAndTensors("traced_inputs", "", "", {}, {}, c10::kCPU, archive);
    for (const auto &method : methods.toGenericDict()) {
        const auto inputs = method.value().toListRef();
        if (method.key().toStringRef() == "forward" && !inputs.empty() && inputs[0].isTensor())
            return inputs[0].toTensor().sizes().vec();
    }
    return {};
}

void requireOneInput(const jit::Module &module, const fs::path &file)
{
    const auto forward = module.find_method("forward");
    const auto takesOneTensor = [](const std::vector<c10::Argument> &parameters) {
        return parameters.size() > 1 && c10::TensorType::get()->isSubtypeOf(*parameters[1].type()) &&
               std::all_of(parameters.begin() + 2, parameters.end(), [](const c10::Argument &parameter) {
                   return parameter.default_value() ||
                          parameter.type()->kind() == c10::TypeKind::OptionalType;
               });
    };
    if (!forward || !takesOneTensor(forward->function().getSchema().arguments())) {
        throw Error(Error::Kind::Model, file,
                    "The model has no forward method that takes just a batch of images.",
                    "Wrap it in a module whose forward method takes one tensor, and save that.");
    }
}

void addOutputNames(const std::string &name, const c10::TypePtr &type, const jit::Value *value,
                    std::vector<std::string> &names)
{
    const jit::Node *maker = value ? value->node() : nullptr;
    const auto madeBy = [&](c10::Symbol kind) { return maker && maker->kind() == kind; };
    const auto addEntry = [&](const jit::Value *key, const jit::Value *entry) {
        if (const auto text = jit::toIValue(key))
            addOutputNames(outputName(name, c10::str(*text)), entry->type(), entry, names);
    };
    if (const auto tuple = type->cast<c10::TupleType>()) {
        const auto fields = tuple->names();
        for (std::size_t index = 0; index < tuple->elements().size(); ++index) {
            addOutputNames(outputName(name, fields ? std::string((*fields)[index]) : std::to_string(index)),
                           tuple->elements()[index],
                           madeBy(c10::prim::TupleConstruct) ? maker->input(index) : nullptr, names);
        }
    } else if (madeBy(c10::prim::ListConstruct)) {
        for (std::size_t index = 0; index < maker->inputs().size(); ++index)
            addOutputNames(outputName(name, std::to_string(index)), maker->input(index)->type(),
                           maker->input(index), names);
    } else if (madeBy(c10::prim::DictConstruct)) {
        for (std::size_t index = 0; index < maker->inputs().size(); index += 2)
            addEntry(maker->input(index), maker->input(index + 1));
        for (const jit::Use &use : value->uses()) {
            if (use.user->kind() == c10::aten::_set_item && use.offset == 0)
                addEntry(use.user->input(1), use.user->input(2));
        }
    } else if (c10::TensorType::get()->isSubtypeOf(*type)) {
        names.push_back(name.empty() ? soleOutputName : name);
    }
}

/// 0 if the first convolution does not tell. Steps before it may repeat or mix the channels.
int channelsOf(const jit::Module &module, InputLayout layout)
{
    constexpr int side = 64;
    for (const int channels : {3, 1}) {
        const auto first = firstConvolution(module, at::zeros({1, channels, side, side}), layout);
        if (first && first->given == first->wanted)
            return channels;
        if (first && first->given == channels)
            return first->wanted;
    }
    return 0;
}

/// For a model that insists on its image size before it reaches a convolution, as vision transformers do.
int channelsOfFirstKernel(const jit::Module &module)
{
    for (const at::Tensor &parameter : module.parameters()) {
        if (parameter.dim() == 4 && parameter.size(0) > 1)
            return parameter.size(1) == 1 || parameter.size(1) == 3 ? int(parameter.size(1)) : 0;
    }
    return 0;
}

void describeInput(const jit::Module &module, const Shape &traced, LoadedNetwork &loaded)
{
    using enum InputLayout;
    const auto isColours = [](std::int64_t side) { return side == 1 || side == 3; };
    loaded.tracedBatch = traced.empty() ? 0 : int(traced[0]);
    if (traced.size() == 4 && isColours(traced[3]) && !isColours(traced[1])) {
        loaded.layouts = {ChannelsLast};
        loaded.info.input = {int(traced[3]), int(traced[1]), int(traced[2])};
    } else if (traced.size() == 4) {
        loaded.info.input = {int(traced[1]), int(traced[2]), int(traced[3])};
    } else if (traced.size() == 2) {
        loaded.layouts = {Flat};
    } else {
        loaded.layouts = {ChannelsFirst, ChannelsLast, Flat};
        for (const InputLayout layout : {ChannelsFirst, ChannelsLast}) {
            loaded.info.input.channels = channelsOf(module, layout);
            if (loaded.info.input.channels > 0) {
                loaded.layouts = {layout};
                return;
            }
        }
        loaded.info.input.channels = channelsOfFirstKernel(module);
    }
}

} // namespace

LoadedNetwork loadTorchScript(const fs::path &file)
{
    std::uint64_t formatVersion = 0;
    try {
        caffe2::serialize::PyTorchStreamReader archive(file.string());
        formatVersion = archive.version();
        jit::ExtraFilesMap extras{{"latentlens.json", ""}, {"config.txt", ""}};
        const jit::Module module = jit::load(file.string(), c10::kCPU, extras, false);
        requireOneInput(module, file);

        LoadedNetwork loaded{std::make_shared<ScriptNetwork>(module)};
        loaded.info.format = "TorchScript";
        loaded.info.metadata = extras["latentlens.json"];
        loaded.info.properties["config.txt"] = extras["config.txt"];
        const jit::Value *result = module.get_method("forward").graph()->outputs().at(0);
        addOutputNames("", result->type(), result, loaded.info.outputs);
        describeInput(module, tracedShape(archive), loaded);
        return loaded;
    } catch (const Error &) {
        throw;
    } catch (const std::exception &error) {
        throw loadFailure(file, error, runtimeName(), formatVersion);
    }
}

} // namespace latentlens::libtorch
