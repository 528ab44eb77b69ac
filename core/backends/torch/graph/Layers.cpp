#include "core/backends/torch/graph/Layers.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace latentlens::libtorch {
namespace {

bool isActivation(const Step &step)
{
    return step.is({"relu", "relu6", "leaky_relu", "prelu", "rrelu", "elu", "selu", "celu", "gelu", "silu",
                    "mish", "tanh", "hardtanh", "sigmoid", "log_sigmoid", "hardsigmoid", "hardswish",
                    "softplus"});
}

bool isNormalisation(const Step &step)
{
    return step.is({"batch_norm", "layer_norm", "group_norm", "instance_norm"});
}

bool isPlumbing(const Step &step)
{
    return step.isRearrangement() ||
           step.is({"expand", "expand_as", "slice", "select", "narrow", "pad", "copy", "TupleUnpack",
                    "TupleIndex", "ListUnpack", "__getitem__"});
}

class LayerLister
{
public:
    LayerLister(const Recording &recording, const Scores &scores)
        : m_recording(recording)
        , m_program(recording.program)
        , m_scores(scores)
        , m_producers(m_program.producers())
        , m_consumers(m_program.consumers())
    {
    }

    std::vector<Layer> list()
    {
        // Modules come first, so that a derived name never displaces one of the user's.
        addModules();
        addOperations();
        std::ranges::stable_sort(m_layers, {}, [](const Layer &layer) { return layer.tap.position; });
        markNeurons();
        const Tap &logits = m_scores.logits;
        m_layers.push_back(
            {{logitsLayer, kindOf(logits.slot), {m_scores.classCount}, m_scores.classCount}, logits});
        return std::move(m_layers);
    }

    std::optional<Layer> features()
    {
        for (Slot slot = m_scores.logits.slot; m_producers[slot] >= 0;) {
            const int position = m_producers[slot];
            const Step &step = m_program.steps[position];
            std::vector<Slot> sources = step.inputs;
            std::erase_if(sources, [&](Slot input) { return !m_program.values[input].fromPixels; });
            if (sources.size() != 1)
                break;
            slot = sources.front();
            // A convolution whose whole output is the logits is a dense layer too.
            if (step.isConvolution() || step.is({"linear", "linear_dynamic", "addmm", "matmul", "mm"})) {
                if (batchAxisOf(slot) != 0)
                    break;
                add({"features", slot, position});
                return withReading(m_layers.back(), Reading::Values);
            }
            if (!step.isRearrangement() && !step.is({"add", "sub", "mul", "div", "batch_norm", "dropout"}))
                break;
        }
        return std::nullopt;
    }

private:
    void addModules()
    {
        std::set<std::string> unclaimed;
        for (const Tap &module : m_recording.modules)
            unclaimed.insert(module.name);
        unclaimed.erase(logitsLayer);
        m_names = unclaimed;
        m_names.insert(logitsLayer);
        for (Tap module : m_recording.modules) {
            m_moduleResults.emplace(module.name, module.slot);
            if (unclaimed.erase(module.name) == 0)
                module.name = freeName(module.name);
            add(module);
        }
    }

    void addOperations()
    {
        std::vector<Layer> modules = std::exchange(m_layers, {});
        for (int index = 0; index < std::ssize(m_program.steps); ++index) {
            const Step &step = m_program.steps[index];
            if (step.outputs.size() != 1 || !batchAxisOf(step.outputs[0]))
                continue;
            const Slot slot = step.outputs[0];
            const bool flattens = m_program.values[slot].shape.size() == 2 && !step.inputs.empty() &&
                                  m_program.values[step.inputs[0]].shape.size() > 2;
            if (!m_moduleResults.contains({step.module, slot}) && (flattens || !isPlumbing(step)))
                add({freeName((step.module.empty() ? "" : step.module + ".") + kindOf(slot)), slot,
                     index + 1});
        }
        m_layers.insert(m_layers.end(), modules.begin(), modules.end());
    }

    std::string freeName(const std::string &wanted)
    {
        int &repeats = m_repeats[wanted];
        std::string name = wanted;
        while (!m_names.insert(name).second)
            name = wanted + "_" + std::to_string(++repeats);
        return name;
    }

    std::optional<int> batchAxisOf(Slot slot) const
    {
        const Value &value = m_program.values[slot];
        if (!value.isRealTensor || !value.fromPixels || value.shape.size() < 2)
            return {};
        // Some transformers put the tokens before the batch.
        for (int axis = 0; axis < (value.shape.size() == 3 ? 2 : 1); ++axis) {
            if (value.shape[axis] == m_recording.batch && axis < value.channelAxis)
                return axis;
        }
        return {};
    }

    void add(const Tap &tap)
    {
        const auto batchAxis = batchAxisOf(tap.slot);
        if (!batchAxis)
            return;
        const Value &value = m_program.values[tap.slot];
        Layer layer{{tap.name, kindOf(tap.slot), value.shape, int(value.shape[value.channelAxis])}, tap};
        layer.info.shape.erase(layer.info.shape.begin() + *batchAxis);
        for (int axis = 0; axis < std::ssize(value.shape); ++axis) {
            if (axis != *batchAxis && axis != value.channelAxis)
                layer.averagedAxes.push_back(axis);
        }
        m_layers.push_back(std::move(layer));
    }

    std::string kindOf(Slot slot) const
    {
        if (m_producers[slot] < 0)
            return "input";
        const Step &step = m_program.steps[m_producers[slot]];
        if (step.kind.find("convolution") != std::string::npos)
            return "conv" + std::to_string(std::ssize(m_program.values[slot].shape) - 2) + "d";
        return step.kind;
    }

    const Step *soleReader(Slot slot) const
    {
        const Step *found = nullptr;
        for (const int index : m_consumers[slot]) {
            if (m_program.steps[index].isMeasurement())
                continue;
            if (found)
                return nullptr;
            found = &m_program.steps[index];
        }
        return found && found->outputs.size() == 1 ? found : nullptr;
    }

    /// A layer's activation may follow a normalisation, a pooling or a residual sum.
    Slot afterActivation(Slot start) const
    {
        Slot normalised = start;
        for (Slot slot = start; slot != m_scores.logits.slot;) {
            const Step *step = soleReader(slot);
            if (!step)
                break;
            if (isActivation(*step))
                return step->outputs[0];
            if (isNormalisation(*step) && slot == normalised)
                normalised = step->outputs[0];
            else if (!step->is({"add", "max_pool2d", "avg_pool2d"}))
                break;
            slot = step->outputs[0];
        }
        return normalised;
    }

    void markNeurons()
    {
        std::set<Slot> neurons;
        for (const Step &step : m_program.steps) {
            if (step.isConvolution() || step.is({"linear", "addmm", "linear_relu", "linear_dynamic"}))
                neurons.insert(afterActivation(step.outputs[0]));
        }
        for (Layer &layer : m_layers)
            layer.info.holdsNeurons = neurons.erase(layer.tap.slot) > 0;
    }

    const Recording &m_recording;
    const Program &m_program;
    const Scores &m_scores;
    std::vector<int> m_producers;
    std::vector<std::vector<int>> m_consumers;
    std::set<std::string> m_names;
    std::map<std::string, int> m_repeats;
    std::set<std::pair<std::string, Slot>> m_moduleResults;
    std::vector<Layer> m_layers;
};

} // namespace

std::vector<Layer> listLayers(const Recording &recording, const Scores &scores)
{
    return LayerLister(recording, scores).list();
}

std::optional<Layer> findFeatures(const Recording &recording, const Scores &scores)
{
    return LayerLister(recording, scores).features();
}

Layer withReading(Layer layer, Reading reading)
{
    layer.reading = reading;
    if (reading != Reading::Mean)
        layer.info.dimensions = 1;
    if (reading == Reading::Values) {
        for (const std::int64_t side : layer.info.shape)
            layer.info.dimensions *= int(side);
    }
    return layer;
}

} // namespace latentlens::libtorch
