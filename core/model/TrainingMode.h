#pragma once

#include "core/base/Finding.h"

namespace latentlens {

/// For a model that was saved in training mode, and that a back end runs in evaluation mode.
inline Finding trainingModeFinding(bool statisticsHaveMoved)
{
    if (!statisticsHaveMoved)
        return {Finding::Severity::Note, "training-mode",
                "The model was saved in training mode, and is run in evaluation mode."};
    return {
        Finding::Severity::Warning, "training-statistics",
        "The model was traced or exported in training mode, which moved its batch norms' statistics towards "
        "the example input. Load its weights again, call eval() and save it anew."};
}

} // namespace latentlens
