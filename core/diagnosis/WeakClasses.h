#pragma once

#include "core/diagnosis/Evidence.h"

namespace latentlens {

/// Clearly below the set's accuracy, or no better than that and far below its own in training.
std::vector<int> weakClassesOf(const Evidence &evidence, int set);

/// The errors among the rows come first, with those taken for the rival before the others. Each part starts
/// with those that the model is surest of.
std::vector<int> errorsFirst(const SampleTable &table, RowList rows, int rival);

} // namespace latentlens
