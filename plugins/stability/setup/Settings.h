#pragma once

#include "core/analyses/Parameter.h"
#include "plugins/stability/model/ReadEnsemble.h"
#include "plugins/stability/samples/Samples.h"

namespace latentlens::stability {

struct Settings
{
    /// Which of the settings that have a default the user gave.
    struct Stated
    {
        bool white = false;
        bool missing = false;
        bool featureOffset = false;
        bool dumpClasses = false;
    };

    std::filesystem::path model;
    EnsembleSettings ensemble;
    SampleSettings samples;
    Stated states;
    bool forces = false;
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
