#pragma once

#include "core/base/Finding.h"
#include "core/base/Hash.h"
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
    SampleKeys ids;                         ///< Of ready-made vectors whose source names them. Else empty.
    std::vector<int> labels;                ///< A class or noClass.
    std::vector<int> predictions;           ///< Empty if they are not known.
    std::vector<std::uint64_t> pixelHashes; ///< Empty for ready-made vectors.
    std::vector<SkippedSample> skipped;
    std::int64_t turnedImages = 0; ///< How many carry an EXIF rotation.

    int size() const { return int(vectors.rows()); }
    /// Has no rows if they are not known.
    const RowMatrix &logits() const { return vectorsAreLogits ? vectors : separateLogits; }
    int prediction(int row) const { return predictions.empty() ? noClass : predictions[row]; }
    /// Tells a sample from another that has come to have its key.
    std::uint64_t fingerprint(int row) const
    {
        return pixelHashes.empty() ? quickHash(std::as_bytes(
                                         std::span(vectors.data() + row * vectors.cols(), vectors.cols())))
                                   : pixelHashes[row];
    }
    bool isMisclassified(int row) const
    {
        return labels[row] != noClass && prediction(row) != noClass && prediction(row) != labels[row];
    }
};

} // namespace latentlens
