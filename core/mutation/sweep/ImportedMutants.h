#pragma once

#include "core/analyses/Analysis.h"
#include "core/store/MutantStore.h"

namespace latentlens::mutation {

/// A mutant that was made elsewhere.
struct ImportedMutant
{
    Mutant mutant;
    std::filesystem::path model;               ///< Empty if only its logits are given.
    std::vector<std::filesystem::path> logits; ///< One .npz archive, or one .npy file for each set.
};

/// Each model file, .npz archive and subfolder is one. What is none of these is told to the context.
std::vector<ImportedMutant> listOutsideMutants(const std::filesystem::path &folder, Context &context);

/// The mutant's answers by set. Logits that do not fit the study are an Error.
std::map<int, SampleTable> readLogits(const ImportedMutant &outside, const LoadedStudy &study,
                                      bool trustsOrder);

} // namespace latentlens::mutation
