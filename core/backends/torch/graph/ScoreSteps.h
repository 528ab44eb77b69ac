#pragma once

#include "core/backends/torch/graph/Program.h"
#include "core/model/LogitFinder.h"

namespace latentlens::libtorch {

/// What the step that makes this value does to class scores. The producers are the program's.
ScoreStep<Slot> scoreStepOf(const Program &program, const std::vector<int> &producers, Slot slot);

} // namespace latentlens::libtorch
