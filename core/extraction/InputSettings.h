#pragma once

#include "core/data/common/Dataset.h"
#include "core/model/OpenModel.h"

namespace latentlens {

/// What the user said of the preprocessing. The rest comes from the preset, the model or the images.
struct InputSettings
{
    std::optional<Preprocessing> preset;
    std::optional<ImageShape> size; ///< Its channels are not used.
    std::optional<int> channels;
    std::optional<int> shorterSide;
    std::optional<Preprocessing::Margins> crop;
    std::optional<Preprocessing::Interpolation> interpolation;
    std::optional<Preprocessing::Colour> colour;
    std::optional<double> scale;
    std::optional<std::vector<double>> mean;
    std::optional<std::vector<double>> deviation;
    bool applyExif = false;

    bool statesNormalisation() const { return preset || mean || deviation || scale || colour; }
};

/// Of some images from all over the set, after turning and cropping.
std::vector<ImageShape> sampleShapes(const ImageDataset &set, const Preprocessing &preprocessing);

/// Settles every field, refuses what cannot work, and adds what the user should know to the findings.
Preprocessing settlePreprocessing(const InputSettings &settings, const OpenedModel &model,
                                  const ImageDataset &training, std::vector<Finding> &findings);

/// "28 x 28 grey".
std::string describeShape(ImageShape shape);
/// The steps in one line.
std::string describePreprocessing(const Preprocessing &preprocessing);

} // namespace latentlens
