#pragma once

#include "core/diagnosis/Evidence.h"

namespace latentlens {

/// How a class's samples lie round its centroid, compared with training's. Each symptom asks for an effect
/// that matters, and that sampling does not explain.
struct Spread
{
    /// From the centroid to the mean of the samples, in units of the training LSCD.
    double shift = undefined;
    double misclassifiedShare = undefined; ///< Of the class's LSCD.
    bool isDispersed = false;
    bool isShifted = false;
    bool isNarrow = false;
};

/// By class.
const std::vector<Spread> &spreadsOf(Evidence &evidence, int set);

/// "1.56 times as far from the centroid as in training (1.38 to 1.75)"
std::string farAsTraining(const Dispersion &dispersion);

/// The class's rows, the farthest from its centroid first.
std::vector<int> farthestFirst(Evidence &evidence, int set, int classIndex);

} // namespace latentlens
