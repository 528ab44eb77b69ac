#include "core/backends/torch/runtime/GraphWalker.h"

#include "core/backends/torch/runtime/Recorder.h"

#include <torch/csrc/jit/api/function_impl.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/ir/constants.h>
#include <torch/csrc/jit/runtime/interpreter.h>

#include <map>

namespace latentlens::libtorch {
namespace {

namespace jit = torch::jit;
using Values = std::vector<Traced>;

/// Far more than any classifier has, and few enough that an endless loop is refused within seconds.
constexpr int mostNodes = 500'000;
constexpr int mostNodesBeforeConvolution = 10'000;

struct ReachedConvolution
{
    ConvolutionChannels channels;
};

/// A step that only has its kind, to ask what sort of operator a node is.
Step kindOf(const jit::Node &node)
{
    std::string name = node.kind().toUnqualString();
    if (name.ends_with('_') && !name.ends_with("__"))
        name.pop_back();
    return {name};
}

/// Building lists, testing types and the like are instructions of the interpreter, not operators.
Operation interpreted(jit::Node &node)
{
    const auto graph = std::make_shared<jit::Graph>();
    const auto addInput = [&](jit::Value *input) { return graph->addInput()->setType(input->type()); };
    for (jit::Value *output : graph->appendNode(graph->createClone(&node, addInput))->outputs())
        graph->registerOutput(output);
    return [code = jit::Code(graph, "step")](Stack &stack) { jit::InterpreterState(code).run(stack); };
}

class GraphWalker
{
public:
    GraphWalker(const jit::Module &module, bool stopAtConvolution)
        : m_module(module)
        , m_stopAtConvolution(stopAtConvolution)
    {
        for (const jit::NameModule &named : module.named_modules())
            m_paths.emplace(named.value._ivalue().get(), named.name);
    }

    Recording record(const at::Tensor &images, InputLayout layout)
    {
        jit::Function &forward = m_module.get_method("forward").function();
        Values arguments{m_recorder.constant(m_module._ivalue()), m_recorder.input(images, layout)};
        const auto &parameters = forward.getSchema().arguments();
        for (std::size_t index = arguments.size(); index < parameters.size(); ++index)
            arguments.push_back(
                m_recorder.constant(parameters[index].default_value().value_or(c10::IValue())));
        return m_recorder.finish(call(forward, arguments).at(0).value);
    }

private:
    using Frame = std::unordered_map<const jit::Value *, Traced>;

    Values call(jit::Function &function, const Values &arguments)
    {
        if (!function.isGraphFunction())
            return m_recorder.apply(
                function.name(), [&function](Stack &stack) { function.run(stack); }, arguments);
        function.ensure_defined();
        Frame frame;
        return walk(*jit::toGraphFunction(function).graph()->block(), arguments, frame);
    }

    Values walk(jit::Block &block, const Values &arguments, Frame &frame)
    {
        const auto bind = [&](at::ArrayRef<jit::Value *> names, const Values &values) {
            for (std::size_t index = 0; index < names.size(); ++index)
                frame[names[index]] = values.at(index);
        };
        const auto lookUp = [&](at::ArrayRef<jit::Value *> names) {
            Values values;
            for (const jit::Value *name : names)
                values.push_back(frame.at(name));
            return values;
        };
        countNode();
        bind(block.inputs(), arguments);
        for (jit::Node *node : block.nodes()) {
            countNode();
            bind(node->outputs(), evaluate(*node, lookUp(node->inputs()), frame));
        }
        return lookUp(block.outputs());
    }

    void countNode()
    {
        if (++m_nodes > (m_stopAtConvolution ? mostNodesBeforeConvolution : mostNodes))
            throw std::length_error("its forward pass takes more than " + std::to_string(mostNodes) +
                                    " steps");
    }

    Values evaluate(jit::Node &node, Values inputs, Frame &frame)
    {
        switch (node.kind()) {
        case c10::prim::Constant:
            return {m_recorder.constant(jit::toIValue(node.output()).value_or(c10::IValue()))};
        case c10::prim::GetAttr:
            return {attribute(inputs[0], node.s(c10::attr::name))};
        case c10::prim::SetAttr:
            // Kept aside, so that the module stays as it was loaded.
            m_attributes[{inputs[0].value.internalToPointer(), node.s(c10::attr::name)}] = inputs[1];
            return {};
        case c10::prim::CallMethod:
            return callMethod(node.s(c10::attr::name), inputs);
        case c10::prim::CallFunction:
            return call(*node.input(0)->type()->expectRef<c10::FunctionType>().function(),
                        {inputs.begin() + 1, inputs.end()});
        case c10::prim::fork: {
            Frame own;
            return walk(*node.g(c10::attr::Subgraph)->block(), inputs, own);
        }
        case c10::prim::If:
            m_recorder.guard(inputs[0]);
            return walk(*node.blocks()[inputs[0].value.toBool() ? 0 : 1], {}, frame);
        case c10::prim::Loop:
            return loop(*node.blocks()[0], inputs, frame);
        case c10::prim::TupleConstruct: {
            Values tuple = applyOperator(node, inputs);
            m_tuples[tuple[0].slot] = std::move(inputs);
            return tuple;
        }
        case c10::prim::RaiseException:
            throw std::runtime_error(c10::str(inputs[0].value));
        case c10::prim::Uninitialized:
        case c10::prim::Enter:
        case c10::prim::Exit:
        case c10::prim::Print:
        case c10::aten::warn:
            return {m_recorder.constant({})};
        default:
            return applyOperator(node, std::move(inputs));
        }
    }

    Traced attribute(const Traced &object, const std::string &name)
    {
        const auto [known, isNew] = m_attributes.try_emplace({object.value.internalToPointer(), name});
        if (!isNew)
            return known->second;
        const c10::IValue value = object.value.toObjectRef().getAttr(name);
        known->second = m_recorder.constant(name == "training" && value.isBool() ? false : value);
        if (value.isList() || value.isGenericDict()) {
            // A pass that collects things in an attribute must not share it with other threads.
            const Operation copy = [](Stack &stack) {
                stack[0] = stack[0].isList() ? c10::IValue(stack[0].toList().copy())
                                             : stack[0].toGenericDict().copy();
            };
            known->second = m_recorder.apply("copy", copy, {known->second})[0];
        }
        return known->second;
    }

    Values callMethod(const std::string &name, const Values &arguments)
    {
        const c10::ivalue::Object &object = arguments[0].value.toObjectRef();
        jit::Function &method = object.type()->getMethod(name);
        const auto path = m_paths.find(&object);
        // The tracer gives a module a method for each use: forward, forward1 and so on.
        const bool isForward =
            name.starts_with("forward") && name.find_first_not_of("0123456789", 7) == name.npos;
        if (path == m_paths.end())
            return call(method, arguments);
        std::string caller = m_recorder.enterModule(path->second);
        Values results = call(method, arguments);
        if (isForward && !path->second.empty())
            m_recorder.markModule(path->second, results.at(0).value);
        m_recorder.enterModule(std::move(caller));
        return results;
    }

    /// The inputs are the most turns, the condition and the carried values.
    Values loop(jit::Block &body, const Values &inputs, Frame &frame)
    {
        m_recorder.guard(inputs[0]);
        Values state(inputs.begin() + 1, inputs.end());
        for (std::int64_t turn = 0; turn < inputs[0].value.toInt(); ++turn) {
            m_recorder.guard(state[0]);
            if (!state[0].value.toBool())
                break;
            state[0] = m_recorder.constant(turn);
            state = walk(body, state, frame);
        }
        return {state.begin() + 1, state.end()};
    }

    Values applyOperator(jit::Node &node, Values inputs)
    {
        const Step step = kindOf(node);
        if (step.is({"dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout"})) {
            m_recorder.recording().stoppedDropout |=
                inputs[2].value.toBool() && inputs[1].value.toDouble() > 0;
            return {inputs[0]};
        }
        if (step.is({"unchecked_cast", "wait", "cpu", "cuda", "pin_memory"}))
            return {inputs[0]};
        if (m_stopAtConvolution && step.isConvolution())
            reachConvolution(step, inputs);

        const c10::FunctionSchema *schema = node.maybeSchema();
        const bool isOperator =
            schema && !schema->is_vararg() && !schema->is_varret() && !node.kind().is_prim();
        std::vector<int> writes;
        if (isOperator) {
            for (int position = 0; position < std::ssize(inputs); ++position) {
                const c10::Argument &parameter = schema->arguments().at(position);
                repair(step, parameter.name(), inputs, inputs[position]);
                if (parameter.alias_info() && parameter.alias_info()->isWrite())
                    writes.push_back(position);
            }
        }
        Operation operation = isOperator ? Operation(node.getOperation()) : interpreted(node);
        if (step.is({"dim", "dtype", "device", "layout", "is_cuda", "is_cpu", "is_nested",
                     "is_floating_point", "requires_grad", "isinstance", "__is__", "__isnot__",
                     "CreateObject"}))
            return {evaluateOnce(operation, inputs)};
        if (step.is({"TupleUnpack", "TupleIndex", "ListUnpack", "__getitem__"}))
            return unpack(step.kind, operation, inputs);
        return m_recorder.apply(step.kind, std::move(operation), inputs, writes);
    }

    /// For questions whose answer is the same for every batch.
    Traced evaluateOnce(const Operation &operation, const Values &inputs)
    {
        Stack stack;
        for (const Traced &input : inputs)
            stack.push_back(input.value);
        operation(stack);
        return m_recorder.constant(stack.at(0));
    }

    /// Values keep their identity through containers, so that a softmax is found behind a tuple, and a flag
    /// that travels beside a tensor does not seem to depend on it.
    Values unpack(const std::string &kind, const Operation &operation, const Values &inputs)
    {
        if (const auto tuple = m_tuples.find(inputs[0].slot);
            tuple != m_tuples.end() && kind == "TupleUnpack")
            return tuple->second;
        Values results = m_recorder.apply(kind, operation, inputs);
        for (Traced &result : results) {
            if (const auto original = m_recorder.original(result.value);
                original && original->slot != result.slot) {
                result = *original;
                if (inputs.size() > 1)
                    m_recorder.guard(inputs[1]);
            }
        }
        return results;
    }

    /// Undoes what a trace has fixed: training mode, and any precision but single.
    void repair(const Step &step, const std::string &parameter, const Values &inputs, Traced &argument)
    {
        Recording &recording = m_recorder.recording();
        const c10::IValue &value = argument.value;
        if (parameter == "dtype" && value.isInt() && !step.is({"view"})) {
            if (c10::isFloatingType(value.toScalarType()) && value.toScalarType() != at::kFloat)
                argument = m_recorder.constant(at::kFloat);
        } else if ((parameter == "allow_tf32" || parameter == "benchmark") && value.isBool()) {
            // A traced convolution carries the tracing process's cuDNN settings, which would override ours.
            argument = m_recorder.constant(false);
        } else if (parameter == "dropout_p" && value.isDouble() && value.toDouble() > 0) {
            recording.stoppedDropout = true;
            argument = m_recorder.constant(0.0);
        } else if ((parameter == "train" || parameter == "training" || parameter == "use_input_stats") &&
                   value.isBool() && value.toBool()) {
            const bool isNormalisation = step.is({"batch_norm", "instance_norm"});
            // Without running statistics there is nothing else to normalise by.
            if (isNormalisation && inputs[3].value.isNone())
                return;
            (isNormalisation ? recording.stoppedBatchStatistics : recording.stoppedDropout) = true;
            argument = m_recorder.constant(false);
        }
    }

    static void reachConvolution(const Step &step, const Values &inputs)
    {
        const std::size_t groups = step.is({"_convolution", "convolution"}) ? 8 : 6;
        throw ReachedConvolution{{int(inputs[0].value.toTensor().size(1)),
                                  int(inputs[1].value.toTensor().size(1) * inputs.at(groups).value.toInt())}};
    }

    const jit::Module &m_module;
    bool m_stopAtConvolution;
    Recorder m_recorder;
    std::unordered_map<const c10::ivalue::Object *, std::string> m_paths;
    std::map<std::pair<const void *, std::string>, Traced> m_attributes;
    std::unordered_map<Slot, Values> m_tuples;
    int m_nodes = 0;
};

} // namespace

Recording recordForward(const jit::Module &module, const at::Tensor &images, InputLayout layout)
{
    return GraphWalker(module, false).record(images, layout);
}

std::optional<ConvolutionChannels> firstConvolution(const jit::Module &module, const at::Tensor &images,
                                                    InputLayout layout)
{
    try {
        GraphWalker(module, true).record(images, layout);
        return {};
    } catch (const ReachedConvolution &reached) {
        return reached.channels;
    } catch (const std::exception &) {
        return {};
    }
}

} // namespace latentlens::libtorch
