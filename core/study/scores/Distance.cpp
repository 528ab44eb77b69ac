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

} // namespace latentlens
