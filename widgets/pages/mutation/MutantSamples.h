#pragma once

#include "core/mutation/correlation/CorrelationStudy.h"
#include "widgets/space/Cloud.h"
#include "widgets/state/Snapshot.h"

namespace latentlens {

/// One set as one mutant sees it, in a projection of its own training vectors.
struct MutantSamples
{
    SnapshotPointer snapshot;
    std::vector<int> points;      ///< The snapshot's, for each of the cloud's.
    std::vector<int> predictions; ///< The mutant's, likewise.
    PointMask kills;
    std::shared_ptr<const Cloud> cloud;
    std::vector<Centroid> centroids;
    QString projection;

    /// Plain text in a few lines, for tooltips.
    QString describe(int index) const;
};

MutantSamples readMutantSamples(Project &project, const SnapshotPointer &snapshot, const Mutant &mutant,
                                const ScoredSet &set, const ScoreSettings &settings, Progress &progress);

} // namespace latentlens
