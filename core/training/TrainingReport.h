#pragma once

#include "core/analyses/Result.h"
#include "core/base/Json.h"
#include "core/base/Matrix.h"
#include "core/model/Training.h"

namespace latentlens {

/// Curves and a table of the epochs so far, without the figures that do not apply.
Result learningCurves(std::span<const EpochFigures> epochs);
Json epochsJson(std::span<const EpochFigures> epochs);

/// An Error if it diverged.
void requireModel(const TrainingOutcome &outcome);

/// A row for each example, from the runner that the analyses use too.
RowMatrix outputsOf(const Model &model, const Examples &examples, Progress &progress,
                    const std::string &output = {});

} // namespace latentlens
