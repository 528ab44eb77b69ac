#pragma once

#include "core/fuzzing/engine/Classifier.h"

#include <optional>

namespace latentlens {

/// Of all recipes that drop steps from this one or lower their severities, the one with the lowest total
/// severity that still gets the same wrong class; of several, the most like the original. Nothing if not even
/// the whole recipe gets it.
std::optional<Variant> shrink(const cv::Mat &original, const Variant &failure, const Classifier &classifier);

} // namespace latentlens
