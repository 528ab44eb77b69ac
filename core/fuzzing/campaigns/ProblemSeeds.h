#pragma once

#include "core/diagnosis/Problem.h"
#include "core/store/LoadedStudy.h"

namespace latentlens {

/// Its own samples if any is classified correctly, and else those of its class in its set.
std::vector<SampleRef> samplesToAimAt(const Problem &problem, const LoadedStudy &study);

} // namespace latentlens
