#pragma once

#include "core/backends/onnx/ValueShapes.h"

#include <functional>

namespace latentlens::onnx {

struct ClassScores
{
    Tap logits;
    std::string output; ///< The one that the logits feed, or that they are.
    RunnerInfo info;    ///< As far as the graph tells it.
};

/// The logits behind the wanted output or, if none is named, behind the one that is batch by classes.
/// The shapes are asked for only where there are several to choose from, or the scores are sliced.
ClassScores findClassScores(const OnnxFile &file, const std::string &wanted,
                            const std::function<const ValueShapes &()> &valueShapes);

/// The number of classes in a value of this shape for one image, or 0 if it is not a row of scores.
int classCountOf(const Shape &shape);

/// For an output that is not batch by classes. Its shape may be unknown.
Error notAClassifier(const std::filesystem::path &file, const Shape &shape);

} // namespace latentlens::onnx
