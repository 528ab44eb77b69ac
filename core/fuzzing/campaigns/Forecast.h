#pragma once

#include "core/base/Json.h"
#include "core/fuzzing/engine/FuzzSettings.h"
#include "core/model/Backend.h"
#include "core/store/Campaigns.h"

namespace latentlens {

/// Loads the model, and times it for a moment.
double measureCallsPerSecond(const Study &study, DeviceChoice device, Progress &progress);

/// What is left of the campaign's budget at that pace, at most. Undefined where only its finds can end it.
double likelySeconds(const Campaign &campaign, double callsPerSecond);
/// "About 3 min".
std::string describeLikelyTime(double seconds);

/// A kind of failure is a true class, a predicted class and the transformation of the last step.
struct FailureKinds
{
    int seen = 0;
    int seenOnce = 0;
    double expected = undefined; ///< New ones, if the campaign ran as long again.

    std::string sentence() const;
    Json json() const { return {{"seen", seen}, {"seen_once", seenOnce}, {"expected", expected}}; }
};

FailureKinds failureKindsOf(const CampaignCases &data);

} // namespace latentlens
