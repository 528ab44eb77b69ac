#pragma once

#include "core/backends/torch/graph/Scores.h"
#include "core/model/Model.h"
#include "core/model/Readings.h"

#include <optional>

namespace latentlens::libtorch {

struct Layer
{
    LayerInfo info;
    Tap tap;
    /// The axes that are averaged away, which leaves batch by channels.
    Shape averagedAxes;
    Reading reading = Reading::Mean;
};

/// Every module and functional operation that gives one tensor an image, in order, and then the logits.
///
/// Names follow torchvision's feature extraction: a module has its path, an operation has its module's path
/// and its own name, and repeats get _1, _2 and so on.
std::vector<Layer> listLayers(const Recording &recording, const Scores &scores);

/// What feeds the dense layer that gives the logits, if one does.
std::optional<Layer> findFeatures(const Recording &recording, const Scores &scores);

Layer withReading(Layer layer, Reading reading);

} // namespace latentlens::libtorch
