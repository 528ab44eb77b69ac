#pragma once

#include "core/model/Preprocessing.h"

#include <string>
#include <vector>

namespace latentlens {

struct PreprocessingPreset
{
    std::string name; ///< As typed on the command line.
    std::string title;
    Preprocessing preprocessing; ///< The shape is open unless the preset implies one.
};

/// The first is "none", which leaves pixels in 0..1.
const std::vector<PreprocessingPreset> &preprocessingPresets();

} // namespace latentlens
