#pragma once

#include "core/backends/onnx/Graph.h"
#include "core/model/LogitFinder.h"

namespace latentlens::onnx {

/// What the node that makes this value does to class scores.
ScoreStep<std::string> scoreStepOf(const Graph &graph, const std::string &value);

} // namespace latentlens::onnx
