#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Only named here, so that the code that reasons about programs compiles without LibTorch.
namespace c10 {
struct IValue;
}

namespace latentlens::libtorch {

using Shape = std::vector<std::int64_t>;
using Stack = std::vector<c10::IValue>;
/// Replaces its inputs on the stack with its outputs.
using Operation = std::function<void(Stack &)>;
/// An index into Program::values.
using Slot = int;

struct Value
{
    std::shared_ptr<const c10::IValue> constant;
    /// The same for all values that may share memory.
    Slot storage = 0;
    bool isRealTensor = false;
    /// Whether it depends on the images' content, and not just on their size.
    bool fromPixels = false;
    Shape shape; ///< As recorded, with the batch.
    int channelAxis = 1;
};

struct Step
{
    /// The operator, without its namespace or the underscore of an in-place form.
    std::string kind;
    Operation operation;
    std::vector<Slot> inputs;
    std::vector<Slot> outputs;
    std::vector<Slot> writes; ///< The inputs that it changes in place.
    std::string module;       ///< The path of the module that it belongs to.

    bool is(std::initializer_list<std::string_view> kinds) const;
    bool isConvolution() const;
    bool isRandom() const;
    /// Whether it reads only the size of its input.
    bool isMeasurement() const;
    /// Whether it gives the same numbers in another arrangement or type.
    bool isRearrangement() const;
};

/// The kind of step that throws PathChanged when a condition differs from the recorded one.
inline constexpr const char *guardKind = "guard";

/// One forward pass as a flat list of operator calls. Calls, branches and loops are unrolled.
struct Program
{
    std::vector<Value> values;
    std::vector<Step> steps;
    Slot input = 0;
    std::vector<Slot> results;
    std::shared_ptr<const void> owner; ///< Keeps alive what the operations refer to.

    Slot addValue(Value value = {});
    /// Drops the steps and constants that no result or guard needs.
    void prune();
    /// By Value::storage: whether some step writes to it.
    std::vector<bool> writtenStorage() const;
    /// By slot: the step that makes it, or -1.
    std::vector<int> producers() const;
    /// By slot: the steps that read it, once for each time that they do.
    std::vector<std::vector<int>> consumers() const;
};

/// A value as it is once the first `position` steps have run. A later step may overwrite it.
struct Tap
{
    std::string name;
    Slot slot = 0;
    int position = 0;
    /// Values whose steps are repeated on a copy of this one, in order, before it is read.
    std::vector<Slot> replayed;
};

struct Recording
{
    Program program;
    int batch = 0;
    std::vector<Tap> modules; ///< What each call of a module returned.
    std::vector<Tap> outputs;
    bool stoppedDropout = false;
    bool stoppedBatchStatistics = false;
    bool changedPrecision = false;
};

} // namespace latentlens::libtorch
