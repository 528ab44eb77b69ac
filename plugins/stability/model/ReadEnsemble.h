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

/// What a model's file leaves to whoever runs it.
struct EnsembleSettings
{
    enum class Rounds { Unstated, Best, All };

    DumpSettings dump;
    Rounds rounds = Rounds::Unstated; ///< Of a model that was stopped early.
    double missing = NAN;
};

/// Tells the format by content. The trees of the result are sound: finite, within the features, without
/// cycles.
Ensemble readEnsemble(const std::filesystem::path &file, const EnsembleSettings &settings = {});

} // namespace latentlens::stability
