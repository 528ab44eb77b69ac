#pragma once

#include "core/data/common/Dataset.h"

namespace latentlens {

/// The picture that a campaign transforms and stores: 8-bit, upright, and scaled as far as the preprocessing
/// would leave it so. That same preprocessing, here or in the user's own code, still applies to it.
cv::Mat workingImage(const DecodedImage &image, const Preprocessing &preprocessing);

} // namespace latentlens
