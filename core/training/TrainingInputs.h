#pragma once

#include "core/analyses/Analysis.h"
#include "core/model/Training.h"

namespace latentlens {

/// All that the arguments of train lead to, in memory.
struct TrainingInputs
{
    NetworkChoice network;
    Preprocessing preprocessing;
    std::vector<std::string> classNames;       ///< Empty for a regression.
    std::map<std::string, std::string> angles; ///< As in TrainingRequest.
    Examples training;
    Examples validation;
    Examples test;
    std::vector<SkippedSample> skipped;
    std::vector<Finding> findings;
};

/// The group "Network and data".
Parameters trainingInputParameters();

TrainingInputs readTrainingInputs(const Arguments &arguments, Context &context);

} // namespace latentlens
