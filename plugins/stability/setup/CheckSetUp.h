#pragma once

#include "plugins/stability/setup/Settings.h"

namespace latentlens::stability {

/// Throws, with the flags to use, where the files leave a setting open that decides the verdicts, or where
/// the labels speak clearly for another.
void checkSetUp(const Settings &settings, const Ensemble &ensemble, const Samples &samples,
                Progress &progress);

} // namespace latentlens::stability
