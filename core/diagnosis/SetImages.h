#pragma once

#include "core/diagnosis/Evidence.h"

#include <opencv2/core/mat.hpp>

namespace latentlens {

struct SeenImage
{
    cv::Mat pixels; ///< As the model saw them: grey or RGB, in 8 bits.
    cv::Size sourceSize;
};

/// Gives a set's images by row, on any thread. Both throw if the files are gone or have changed.
std::function<SeenImage(int row)> openImages(Evidence &evidence, int set);

/// Brightness, contrast, sharpness, two colour casts, size and aspect.
struct ImageProperty
{
    const char *name;
    const char *low; ///< "darkest"
    const char *high;
    bool isSeen = true; ///< By the model, and not only a property of the file.
    std::vector<float> values;
};

struct ImageProperties
{
    std::vector<ImageProperty> all; ///< Empty for ready-made vectors.
    std::string failure;
};

const ImageProperties &imagePropertiesOf(Evidence &evidence, int set);

} // namespace latentlens
