#pragma once

#include "core/model/Training.h"

// Private to this library.
namespace latentlens {

/// All that a training has reached at the end of an epoch.
struct TrainingState
{
    std::vector<EpochFigures> epochs;
    std::string learner;
    std::string bestLearner; ///< Kept only for early stopping.
};

/// Nothing if the file is absent, damaged or of another key.
std::optional<TrainingState> readCheckpoint(const std::filesystem::path &file, std::uint64_t key);
void writeCheckpoint(const std::filesystem::path &file, std::uint64_t key, const TrainingState &state);

} // namespace latentlens
