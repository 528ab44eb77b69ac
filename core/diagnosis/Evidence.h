#pragma once

#include "core/diagnosis/Diagnosis.h"
#include "core/metrics/algebra/ClassRows.h"
#include "core/metrics/neighbours/Neighbours.h"

namespace latentlens {

/// What every part of the diagnosis reads.
struct Evidence
{
    const DiagnosedSet &set;
    const DiagnosedSet &training;
    const Centroids &centroids;
    ClassRows setRows;
    ClassRows trainingRows;
    RowMatrix centroidVectors; ///< Of the classes that have one.
    std::vector<int> centroidClasses;
    NeighbourIndex centroidIndex;
    NeighbourEngine *engine;
    Progress &progress;

    Evidence(const DiagnosedSet &set, const DiagnosedSet &training, const Centroids &centroids,
             NeighbourEngine *engine, Progress &progress);

    int classCount() const { return int(centroids.counts.size()); }
};

/// Whether a count is too high to be chance, where `expected` are expected by chance.
bool exceedsChance(std::int64_t count, double expected, double level);

/// Lists each class's likely label errors, and gives the symptom to those with too many.
void findLabelErrors(const Evidence &evidence, Diagnosis &diagnosis);

void findLeaks(const Evidence &evidence, Diagnosis &diagnosis);

std::string sentenceFor(const ClassDiagnosis &diagnosis, std::span<const std::string> classNames);

inline constexpr std::int64_t fewestSamples = 20;

} // namespace latentlens
