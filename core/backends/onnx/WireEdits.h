#pragma once

#include "core/backends/onnx/OnnxFile.h"

namespace latentlens::wire {
class Graph;
}

// Changes to a parsed model.
namespace latentlens::onnx {

/// Reads the weights that lie in side files, whose paths it lists, and takes the large ones out of the graph.
std::vector<Weight> detachWeights(wire::Graph &graph, const std::filesystem::path &modelFile,
                                  std::vector<std::filesystem::path> &sideFiles);

/// The same paths. It changes nothing.
std::vector<std::filesystem::path> findSideFiles(wire::Graph &graph, const std::filesystem::path &modelFile);

struct TrainingLayers
{
    int dropouts = 0;
    int batchNorms = 0;
};

/// Switches dropout off and batch norms to their running statistics. Returns how many it changed.
TrainingLayers leaveTrainingMode(wire::Graph &graph);

/// Makes floats of the outputs that are maps from class to score, or quantised. Returns the map's classes.
std::vector<std::string> giveFloats(wire::Graph &graph);

/// Makes the taps the graph's only outputs, and drops all that they do not need.
void addTaps(wire::Graph &graph, const Graph &structure, std::span<const Tap> taps, bool listWeightsAsInputs);

} // namespace latentlens::onnx
