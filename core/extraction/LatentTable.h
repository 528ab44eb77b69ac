#pragma once

#include "core/base/Finding.h"
#include "core/base/Matrix.h"
#include "core/extraction/SampleKeys.h"

namespace latentlens {

/// One set in one latent space. A sample that failed is listed as skipped and has no row.
struct LatentTable
{
    RowMatrix vectors;
    bool vectorsAreLogits = false;
    RowMatrix separateLogits; ///< Filled when another layer is the latent space.
    SampleKeys keys;
    std::vector<int> labels;                ///< A class or noClass.
    std::vector<int> predictions;           ///< Empty if they are not known.
    std::vector<std::uint64_t> pixelHashes; ///< Empty for ready-made vectors.
    std::vector<SkippedSample> skipped;
    std::int64_t turnedImages = 0; ///< How many carry an EXIF rotation.

    int size() const { return int(vectors.rows()); }
    /// Has no rows if they are not known.
    const RowMatrix &logits() const { return vectorsAreLogits ? vectors : separateLogits; }
    int prediction(int row) const { return predictions.empty() ? noClass : predictions[row]; }
    bool isMisclassified(int row) const
    {
        return labels[row] != noClass && prediction(row) != noClass && prediction(row) != labels[row];
    }
};

} // namespace latentlens
