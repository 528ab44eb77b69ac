#pragma once

#include "core/backends/torch/graph/Layers.h"

#include <stdexcept>

namespace at {
class Tensor;
}
namespace c10 {
struct Device;
}

namespace latentlens::libtorch {

/// Thrown by a program's guard: these images take a branch that was not recorded.
struct PathChanged : std::runtime_error
{
    PathChanged()
        : std::runtime_error("it takes another path than it did for the first images")
    {
    }
};

/// An operator of LibTorch's dispatcher, such as "aten::relu". Empty if this build lacks it.
Operation findOperation(const char *name, const char *overload = "");

Slot addConstant(Program &program, c10::IValue value);

/// The recorded steps that the layers need, with whatever does not depend on the input worked out.
/// It has one result for each layer: a matrix with a row for each image.
Program programFor(const Recording &recording, const std::vector<Layer> &layers);

Program movedTo(Program program, const c10::Device &device);

/// A program that is ready to run, from any number of threads at once.
class Executable
{
public:
    explicit Executable(Program program);

    const Program &program() const { return m_program; }

    /// Leaves the images as they are. Throws unless each result has one row an image.
    std::vector<at::Tensor> run(const at::Tensor &images) const;

private:
    Program m_program;
    /// By step: the values that nothing reads afterwards.
    std::vector<std::vector<Slot>> m_spent;
    bool m_writesToInput = false;
};

} // namespace latentlens::libtorch
