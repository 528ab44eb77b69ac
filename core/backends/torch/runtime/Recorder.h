#pragma once

#include "core/backends/torch/runtime/Network.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

#include <unordered_map>

namespace latentlens::libtorch {

/// A value of the pass that is being recorded.
struct Traced
{
    c10::IValue value;
    Slot slot = 0;
};

/// Runs operations and notes them down as a program, in single precision and on the CPU.
class Recorder
{
public:
    Traced input(const at::Tensor &images, InputLayout layout);
    Traced constant(const c10::IValue &value);

    /// Runs the operation. `writes` lists the arguments that it changes, by position.
    std::vector<Traced> apply(std::string kind, Operation operation, const std::vector<Traced> &arguments,
                              const std::vector<int> &writes = {});

    /// Makes the program check that the value is always what it is now.
    void guard(const Traced &traced);

    /// For a tensor taken out of a container: the value that was put in, if it is known.
    std::optional<Traced> original(const c10::IValue &value) const;

    /// Later steps belong to this module. Returns the one before.
    std::string enterModule(std::string path);
    void markModule(const std::string &path, const c10::IValue &result);

    Recording &recording() { return m_recording; }
    Recording finish(const c10::IValue &result);

private:
    Traced addValue(c10::IValue value);
    Slot latest(Slot slot) const;
    Slot storageOf(Slot slot);
    void shareStorage(Slot one, Slot other);
    void addOutputs(const std::string &name, const c10::IValue &value, std::vector<Tap> &taps) const;

    struct KnownTensor
    {
        /// Stops the address from being reused, without holding on to the data.
        c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl> address;
        Slot slot;
    };

    Recording m_recording;
    std::string m_module;
    std::unordered_map<const c10::TensorImpl *, KnownTensor> m_tensors;
    std::unordered_map<Slot, Slot> m_overwritten;
};

} // namespace latentlens::libtorch
