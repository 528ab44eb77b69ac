#pragma once

#include "core/analyses/Result.h"
#include "core/store/Campaigns.h"

namespace latentlens {

/// Its figures, and its curves of coverage, failures and LSCD. It needs neither the model nor the data.
Result campaignResult(const Campaign &campaign);

/// What its coverage is a share of: "KMNC", or "class pairs" where no neurons are counted.
std::string coverageSubject(const Campaign &campaign);

} // namespace latentlens
