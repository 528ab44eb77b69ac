#pragma once

#include "core/analyses/Parameter.h"
#include "plugins/stability/model/ReadEnsemble.h"
#include "plugins/stability/samples/Samples.h"

namespace latentlens::stability {

struct Settings
{
    std::filesystem::path model;
    DumpSettings dump;
    SampleSettings samples;
    bool statesWhite = false;
    Perturbation perturbation;
    double timeLimit = 0;
    int mostParts = 0;
    int sweep = 0;
    bool findsLargest = false;
    std::filesystem::path out;
    bool writesBoxes = false;
};

Parameters stabilityParameters();
Settings settingsFrom(const Arguments &checked);

} // namespace latentlens::stability
