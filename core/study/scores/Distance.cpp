#include "core/study/scores/SampleScore.h"

namespace latentlens {

SampleScore distanceScore()
{
    return {.name = "distance",
            .title = "Distance",
            .meaning = "Distance to the centroid of the true class. LSCD is its mean.",
            .compute =
                [](const ScoreInputs &inputs) {
                    return centroidDistances(inputs.study.vectors(inputs.set), inputs.centroids);
                },
            .usesLabel = true};
}

SampleScore overlapScore()
{
    return {.name = "overlap",
            .title = "Overlap",
            .meaning = "Distance to the true class's centroid over that to the nearest other one.",
            .compute =
                [](const ScoreInputs &inputs) {
                    const LabelledVectors set = inputs.study.vectors(inputs.set);
                    return centroidOverlaps(set, centroidDistances(set, inputs.centroids), inputs.centroids,
                                            inputs.progress);
                },
            .usesLabel = true};
}

} // namespace latentlens
