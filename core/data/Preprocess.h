#pragma once

#include "core/data/common/Dataset.h"

#include <span>

namespace latentlens {

/// What the model sees, still grey or RGB and in the image's depth: turned, cropped, resized and with the
/// model's channel count. With an open shape the image keeps its own size or channels.
cv::Mat fitImage(const DecodedImage &image, const Preprocessing &preprocessing);

/// Colour space, scale, mean and deviation of a fitted image, written as channels x height x width.
void normaliseImage(const cv::Mat &fitted, const Preprocessing &preprocessing, std::span<float> input);

} // namespace latentlens
