#pragma once

#include "plugins/steering/Angles.h"
#include "plugins/steering/Experiment.h"

namespace latentlens::steering {

/// What the search for a better set-up may vary, and from where.
struct OpenSettings
{
    Angles ofLog;
    Angles ofModel;
    bool variesAngles = true;
    bool variesPixels = true;
    std::optional<Preprocessing> stated; ///< By the model.
};

/// Tries the other units and the common forms of input on some untouched frames. Throws, with the flags to
/// use, if the model steers far better with one of them.
void refuseBetterSetUp(const Design &design, const SteeringModel &model, const OpenSettings &open,
                       Progress &progress);

} // namespace latentlens::steering
