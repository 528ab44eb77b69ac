#pragma once

#include "core/backends/torch/graph/Program.h"
#include "core/base/Finding.h"

#include <filesystem>

namespace latentlens::libtorch {

/// Where a model's class scores are.
struct Scores
{
    Tap logits;
    int classCount = 0;
    std::vector<Finding> findings;
    Tap returned; ///< The output that the logits feed, or that they are.
    bool hasLogits = true;
    std::string variant; ///< Both as in RunnerInfo.
};

/// Whether some output is batch by classes.
bool hasScores(const Recording &recording);

/// Takes the named output, or the likeliest for an empty name, and goes back behind a softmax or sigmoid.
/// Refuses to choose among equally likely ones. hasScores() must hold.
Scores findScores(const Recording &recording, const std::string &output, const std::filesystem::path &file);

} // namespace latentlens::libtorch
