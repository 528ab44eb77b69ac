#pragma once

#include "core/metrics/neighbours/Neighbours.h"
#include "core/study/Scores.h"

namespace latentlens {

struct Prediction
{
    int classIndex = noClass;
    double probability = 0;
    double logit = 0;
};

/// The most probable first. Empty if the table has no logits.
std::vector<Prediction> topPredictions(const SampleTable &table, int row, int count);

/// The training samples that one sample lies nearest to.
struct NearestTraining
{
    int ownClass = noClass;   ///< Its label, or else its prediction.
    int rivalClass = noClass; ///< What it is mistaken for, or else the other class with the nearest centroid.
    std::vector<Neighbour> own;
    std::vector<Neighbour> rival;
};

/// The index is over the training vectors and their labels. A training sample is not its own neighbour.
NearestTraining nearestTraining(const LoadedStudy &study, const Centroids &centroids,
                                const NeighbourIndex &index, SampleRef sample, int count);

} // namespace latentlens
