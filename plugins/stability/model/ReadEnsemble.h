#pragma once

#include "plugins/stability/model/Ensemble.h"

#include <filesystem>

namespace latentlens::stability {

/// What an XGBoost dump leaves out.
struct DumpSettings
{
    int classes = 2;
    std::vector<double> baseMargins; ///< None, one for all outputs, or one for each.
};

/// Tells the format by content. The trees of the result are sound: finite, within the features, without
/// cycles.
Ensemble readEnsemble(const std::filesystem::path &file, const DumpSettings &dump = {});

} // namespace latentlens::stability
