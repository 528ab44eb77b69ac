#pragma once

#include "core/diagnosis/Evidence.h"

namespace latentlens {

struct LabelError
{
    int row = 0;
    int suggested = noClass;
    float chance = 0;
};

/// The likeliest first. One probe serves all labelled sets.
const std::vector<LabelError> &labelErrorsOf(Evidence &evidence, int set);
/// The rows whose labels are least likely, however clean the set is.
const std::vector<int> &unlikelyLabelsOf(Evidence &evidence, int set);

} // namespace latentlens
