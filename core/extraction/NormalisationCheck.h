#pragma once

#include "core/extraction/InputSettings.h"
#include "core/extraction/Pipeline.h"

namespace latentlens {

/// The trial run's check of the normalisation alone, for a verb that runs a model on images without importing
/// them. It throws if another is clearly better, unless the user has stated this one and forces it.
void checkNormalisation(const InputSettings &stated, bool isForced, const OpenedModel &model,
                        const Network &network, const std::shared_ptr<const ImageDataset> &images,
                        Progress &progress);

} // namespace latentlens
