#pragma once

#include "core/analyses/Analysis.h"
#include "core/extraction/TableImages.h"
#include "core/model/Learner.h"
#include "core/store/LoadedStudy.h"

namespace latentlens {

struct ValidatorSettings
{
    int latentSize = 32;
    int epochs = 0;     ///< 0: as many as show it about 160,000 images, and at most 100.
    int mostImages = 0; ///< Of the training set. 0: all.
    int longestSide = 32;
    std::uint64_t seed = 0;
};

/// An autoencoder of a study's training images. It is trained once, and then found in the project.
class Validator
{
public:
    Validator(Project &project, const LoadedStudy &study, const ValidatorSettings &settings,
              DeviceChoice device, Context &context);

    ImageShape shape() const { return m_preprocessing.shape; }
    int trainingCount() const { return m_trainingCount; }
    int epochs() const { return m_recipe.settings.epochs; }
    /// The errors of training images that it never saw.
    std::span<const float> nominalErrors() const { return m_nominalErrors; }

    /// For each row, the mean squared difference between its pixels in 0..1 and their rebuilding.
    std::vector<float> errors(const TableImages &images, std::span<const int> rows, Progress &progress) const;
    /// The same for images that have its shape.
    std::vector<float> errors(std::span<const cv::Mat> images, Progress &progress) const;
    /// An image as the autoencoder sees it, and as it rebuilds it.
    std::vector<cv::Mat> pictures(const DecodedImage &image) const;

private:
    Examples load(const TableImages &images, std::span<const int> rows, Progress &progress) const;
    std::vector<float> errorsOf(const Examples &examples, Progress &progress) const;
    void open(const std::filesystem::path &file);

    Preprocessing m_preprocessing;
    TrainingRecipe m_recipe;
    DeviceChoice m_device;
    int m_trainingCount = 0;
    std::unique_ptr<Learner> m_learner;
    std::vector<float> m_nominalErrors;
};

} // namespace latentlens
