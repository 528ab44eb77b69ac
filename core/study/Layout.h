#pragma once

#include "core/study/Scores.h"

namespace latentlens {

struct LayoutRequest
{
    enum class Method { Pca, Lda, Umap, Boundary };

    Method method = Method::Pca;
    int dimensions = 3;
    int firstClass = 0; ///< The two centroids of the boundary plane.
    int secondClass = 1;
    bool ofFeatures = false; ///< In place of the latent space.

    bool operator==(const LayoutRequest &) const = default;
};

/// In the order of the methods.
inline constexpr std::array layoutMethodNames{"pca", "lda", "umap", "boundary"};

/// A picture of the study. It is fitted on the training set alone, so a set added later lands in the same
/// one.
struct Layout
{
    LayoutRequest request;
    std::vector<RowMatrix> coordinates; ///< For each set, three for each row. In 2D the third is 0.
    RowMatrix centroids;                ///< NaN for a class without one.
    int spaceDimensions = 0;
    std::string description; ///< Names the projection, what it leaves out, and any sampling.
};

/// UMAP and the features are kept in the project. The other methods are quick, and need none.
Layout computeLayout(const LoadedStudy &study, const StudyScores &scores, const LayoutRequest &request,
                     Project *project, DeviceChoice device, Progress &progress);

} // namespace latentlens
