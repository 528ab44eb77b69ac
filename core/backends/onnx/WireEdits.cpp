#include "core/backends/onnx/WireEdits.h"

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <OnnxWire.pb.h>
#include <fmt/format.h>

#include <functional>

namespace latentlens::onnx {
namespace fs = std::filesystem;
namespace {

constexpr int externalLocation = 1;
constexpr int integerAttribute = 2;
constexpr int integersAttribute = 7;
/// Shapes and axes must stay in the graph, where shape inference reads them.
constexpr std::size_t largestInlineWeight = 4096;

template <typename Items, typename Test>
void eraseIf(Items &items, Test test)
{
    items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

void forEachExternalTensor(wire::Graph &graph, const std::function<void(wire::Tensor &)> &use)
{
    const auto offer = [&](wire::Tensor &tensor) {
        if (tensor.data_location() == externalLocation)
            use(tensor);
    };
    std::ranges::for_each(*graph.mutable_initializer(), offer);
    for (wire::Node &node : *graph.mutable_node()) {
        for (wire::Attribute &attribute : *node.mutable_attribute()) {
            if (attribute.has_t())
                offer(*attribute.mutable_t());
            if (attribute.has_g())
                forEachExternalTensor(*attribute.mutable_g(), use);
        }
    }
}

class SideFileReader
{
public:
    SideFileReader(const fs::path &modelFile, std::vector<fs::path> &sideFiles)
        : m_modelFile(modelFile)
        , m_sideFiles(sideFiles)
    {
    }

    fs::path locate(const wire::Tensor &tensor) { return find(placeOf(tensor)["location"]); }

    void readInto(wire::Tensor &tensor)
    {
        std::unordered_map<std::string, std::string> place = placeOf(tensor);
        const InputFile file(find(place["location"]));
        const auto size = std::int64_t(file.size());
        const std::int64_t offset = place.contains("offset") ? parseInteger(place["offset"]).value_or(-1) : 0;
        const bool starts = offset >= 0 && offset <= size;
        const std::int64_t length = place.contains("length") ? parseInteger(place["length"]).value_or(-1)
                                    : starts                 ? size - offset
                                                             : -1;
        if (!starts || length < 0 || length > size - offset)
            throw Error(Error::Kind::Input, m_modelFile,
                        fmt::format("Its file of weights, {}, is cut off or belongs to another model.",
                                    place["location"]),
                        "Copy or download both files again.");
        std::string &bytes = *tensor.mutable_raw_data();
        bytes.resize(std::size_t(length));
        file.read(std::uint64_t(offset), std::as_writable_bytes(std::span(bytes)));
        tensor.clear_data_location();
        tensor.clear_external_data();
    }

private:
    static std::unordered_map<std::string, std::string> placeOf(const wire::Tensor &tensor)
    {
        std::unordered_map<std::string, std::string> place;
        for (const wire::Entry &entry : tensor.external_data())
            place[entry.key()] = entry.value();
        return place;
    }

    fs::path find(const fs::path &location)
    {
        const fs::path relative = location.lexically_normal();
        if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
            throw Error(
                Error::Kind::Model, m_modelFile,
                fmt::format("It asks for weights from \"{}\", outside its own folder.", location.string()),
                "Save it again with its weights beside it.");
        // The model may be a link that lies beside its weights, or one that leads to them.
        for (const fs::path &model : {m_modelFile, fs::weakly_canonical(m_modelFile)}) {
            fs::path file = model.parent_path() / relative;
            std::error_code ignored;
            if (!fs::exists(file, ignored))
                continue;
            if (!std::ranges::contains(m_sideFiles, file))
                m_sideFiles.push_back(file);
            return file;
        }
        throw Error(Error::Kind::Input, m_modelFile,
                    fmt::format("Its weights are in a second file, {}, which is missing.", location.string()),
                    "Put that file in the same folder, under that name.");
    }

    const fs::path &m_modelFile;
    std::vector<fs::path> &m_sideFiles;
};

bool isConstantFalse(const wire::Graph &graph, const std::string &name)
{
    const auto isFalse = [](const wire::Tensor &tensor) {
        return tensor.int32_data_size() ? tensor.int32_data(0) == 0 : tensor.raw_data().starts_with('\0');
    };
    for (const wire::Tensor &tensor : graph.initializer()) {
        if (tensor.name() == name)
            return isFalse(tensor);
    }
    return std::ranges::any_of(graph.node(), [&](const wire::Node &node) {
        return node.op_type() == "Constant" && std::ranges::contains(node.output(), name) &&
               node.attribute_size() && isFalse(node.attribute(0).t());
    });
}

bool repairDropout(const wire::Graph &graph, wire::Node &node)
{
    constexpr int trainingInput = 2;
    if (node.input_size() <= trainingInput || node.input(trainingInput).empty() ||
        isConstantFalse(graph, node.input(trainingInput)))
        return false;
    node.mutable_input()->RemoveLast();
    return true;
}

/// Before operator set 14, the further outputs alone mean training.
bool repairBatchNorm(wire::Node &node)
{
    const auto saysTraining = [](const wire::Attribute &attribute) {
        return attribute.name() == "training_mode" && attribute.i() != 0;
    };
    const auto outputs = std::ranges::count_if(node.output(), [](const auto &name) { return !name.empty(); });
    if (outputs < 2 && std::ranges::none_of(node.attribute(), saysTraining))
        return false;
    eraseIf(*node.mutable_attribute(), saysTraining);
    while (node.output_size() > 1)
        node.mutable_output()->RemoveLast();
    return true;
}

/// Its output is named after the tap and the operator.
wire::Node &append(wire::Graph &graph, const char *op, std::string &value, const std::string &prefix)
{
    wire::Node &node = *graph.add_node();
    node.set_op_type(op);
    node.add_input(value);
    value = prefix + op;
    node.add_output(value);
    return node;
}

void setCastType(wire::Node &cast, ElementType type)
{
    wire::Attribute &attribute = *cast.add_attribute();
    attribute.set_name("to");
    attribute.set_type(integerAttribute);
    attribute.set_i(int(type));
}

/// Applies the node that makes `made` to another value, and returns the name of the result.
std::string replay(wire::Graph &graph, const std::string &made, const std::string &value,
                   const std::string &prefix)
{
    wire::Node copy = *std::ranges::find_if(
        graph.node(), [&](const wire::Node &node) { return std::ranges::contains(node.output(), made); });
    copy.clear_name();
    copy.set_input(0, value);
    for (std::string &output : *copy.mutable_output())
        output.insert(0, prefix);
    if (copy.op_type().starts_with("QLinear")) {
        constexpr int valueScaleAndZero = 3;
        copy.set_op_type("DequantizeLinear");
        copy.clear_domain();
        copy.clear_attribute();
        while (copy.input_size() > valueScaleAndZero)
            copy.mutable_input()->RemoveLast();
    }
    *graph.add_node() = std::move(copy);
    return prefix + made;
}

void addTap(wire::Graph &graph, const Tap &tap, const std::string &name)
{
    std::string value = tap.value;
    const std::string prefix = name + ":";
    for (const std::string &made : tap.replayed)
        value = replay(graph, made, value, prefix);
    if (tap.form == Tap::Form::ShapeOnly)
        append(graph, "Shape", value, name);
    setCastType(append(graph, "Cast", value, name), ElementType::Float);
    Shape axes = tap.axes;
    if (tap.form == Tap::Form::Values && !axes.empty())
        std::sort(axes.begin() + 1, axes.end());
    if (!std::ranges::is_sorted(axes)) {
        wire::Attribute &order = *append(graph, "Transpose", value, name).add_attribute();
        order.set_name("perm");
        order.set_type(integersAttribute);
        order.mutable_ints()->Add(axes.begin(), axes.end());
    }
    // Unlike the reductions, pooling has the same form in every operator set.
    if (tap.form != Tap::Form::Values && axes.size() > 2) {
        if (tap.form == Tap::Form::Lowest)
            append(graph, "Neg", value, name);
        append(graph, tap.form == Tap::Form::Mean ? "GlobalAveragePool" : "GlobalMaxPool", value, name);
        if (tap.form == Tap::Form::Lowest)
            append(graph, "Neg", value, name + "back");
    }
    graph.mutable_node()->rbegin()->set_output(0, name);

    wire::Value &output = *graph.add_output();
    output.set_name(name);
    output.mutable_type()->mutable_tensor_type()->set_elem_type(int(ElementType::Float));
}

void takeFloats(wire::Graph &graph, const Port &port)
{
    wire::Value &input = *std::ranges::find_if(
        *graph.mutable_input(), [&](const wire::Value &value) { return value.name() == port.name; });
    input.set_name(OnnxFile::inputName);
    input.mutable_type()->mutable_tensor_type()->set_elem_type(int(ElementType::Float));
    wire::Node &cast = *graph.add_node();
    cast.set_op_type("Cast");
    cast.add_input(OnnxFile::inputName);
    cast.add_output(port.name);
    setCastType(cast, port.type);
}

} // namespace

std::vector<Weight> detachWeights(wire::Graph &graph, const fs::path &modelFile,
                                  std::vector<fs::path> &sideFiles)
{
    SideFileReader reader(modelFile, sideFiles);
    forEachExternalTensor(graph, [&](wire::Tensor &tensor) { reader.readInto(tensor); });
    std::vector<Weight> weights;
    for (wire::Tensor &tensor : *graph.mutable_initializer()) {
        if (tensor.raw_data().size() <= largestInlineWeight)
            continue;
        weights.push_back({fmt::format("weight{}", weights.size()), std::move(*tensor.mutable_raw_data())});
        tensor.clear_raw_data();
        tensor.set_data_location(externalLocation);
        const auto addEntry = [&](const char *key, const std::string &value) {
            wire::Entry &entry = *tensor.add_external_data();
            entry.set_key(key);
            entry.set_value(value);
        };
        addEntry("location", weights.back().name);
        addEntry("length", std::to_string(weights.back().bytes.size()));
    }
    return weights;
}

std::vector<fs::path> findSideFiles(wire::Graph &graph, const fs::path &modelFile)
{
    std::vector<fs::path> sideFiles;
    SideFileReader reader(modelFile, sideFiles);
    forEachExternalTensor(graph, [&](const wire::Tensor &tensor) { reader.locate(tensor); });
    return sideFiles;
}

TrainingLayers leaveTrainingMode(wire::Graph &graph)
{
    TrainingLayers repaired;
    for (wire::Node &node : *graph.mutable_node()) {
        if (node.op_type() == "Dropout")
            repaired.dropouts += repairDropout(graph, node);
        else if (node.op_type() == "BatchNormalization")
            repaired.batchNorms += repairBatchNorm(node);
    }
    return repaired;
}

std::vector<std::string> giveFloats(wire::Graph &graph)
{
    // Where each operator has its output's scale, which the zero point follows.
    static const std::map<std::string_view, int> placeOfScale{
        {"QuantizeLinear", 1}, {"QLinearSoftmax", 3}, {"QLinearSigmoid", 3}, {"QLinearAdd", 6},
        {"QLinearMul", 6},     {"QLinearConv", 6},    {"QLinearMatMul", 6},  {"QGemm", 7}};
    std::vector<std::string> labels;
    for (wire::Value &output : *graph.mutable_output()) {
        const auto last = std::ranges::find_if(*graph.mutable_node(), [&](const wire::Node &node) {
            return node.output_size() == 1 && node.output(0) == output.name();
        });
        if (last == graph.mutable_node()->end())
            continue;
        const auto scale = placeOfScale.find(last->op_type());
        if (last->op_type() == "ZipMap") {
            for (const wire::Attribute &attribute : last->attribute()) {
                labels.insert(labels.end(), attribute.strings().begin(), attribute.strings().end());
                for (const std::int64_t number : attribute.ints())
                    labels.push_back(std::to_string(number));
            }
            last->set_op_type("Identity");
            last->clear_domain();
            last->clear_attribute();
            output.clear_type();
        } else if (scale != placeOfScale.end() && scale->second < last->input_size()) {
            wire::Node floats;
            floats.set_op_type("DequantizeLinear");
            const std::string integers = output.name() + ":integers";
            floats.add_input(integers);
            for (int place = scale->second; place < std::min(scale->second + 2, last->input_size()); ++place)
                floats.add_input(last->input(place));
            floats.add_output(output.name());
            for (wire::Node &node : *graph.mutable_node())
                std::ranges::replace(*node.mutable_input(), output.name(), integers);
            last->set_output(0, integers);
            *graph.add_node() = std::move(floats);
        } else {
            continue;
        }
        output.mutable_type()->mutable_tensor_type()->set_elem_type(int(ElementType::Float));
    }
    return labels;
}

void addTaps(wire::Graph &graph, const Graph &structure, std::span<const Tap> taps, bool listWeightsAsInputs)
{
    std::vector<std::string> wanted{structure.input().name};
    for (const Tap &tap : taps) {
        wanted.push_back(tap.value);
        wanted.append_range(tap.replayed);
    }
    const auto needed = structure.sourcesOf(wanted);
    eraseIf(*graph.mutable_node(), [&](const wire::Node &node) {
        return std::ranges::none_of(node.output(), [&](const auto &name) { return needed.contains(name); });
    });
    eraseIf(*graph.mutable_initializer(),
            [&](const auto &tensor) { return !needed.contains(tensor.name()); });
    // A weight that is also an input could be replaced at any call, which stops the runtime folding it.
    eraseIf(*graph.mutable_input(), [&](const wire::Value &input) {
        return listWeightsAsInputs ? !needed.contains(input.name()) : input.name() != structure.input().name;
    });
    // Stored shapes go stale when a tool opens the batch size afterwards.
    graph.clear_value_info();
    graph.clear_output();
    takeFloats(graph, structure.input());
    for (std::size_t index = 0; index < taps.size(); ++index)
        addTap(graph, taps[index], OnnxFile::outputName(index));
}

} // namespace latentlens::onnx
