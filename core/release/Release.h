#pragma once

#include "core/analyses/Analysis.h"
#include "core/study/Scores.h"

namespace latentlens {

/// One model with its sets: a side of a comparison, or what a gate judges.
struct Release
{
    std::string name; ///< The last part of its path.
    std::shared_ptr<Project> project;
    LoadedStudy study;
};

Release openRelease(const std::filesystem::path &folder, Progress &progress);

/// A project, or else a model, which is then run on the other's sets. One that does not say how its input is
/// prepared or what its classes are takes the other's.
Release openReleaseBeside(const std::filesystem::path &path, const Release &other, const Arguments &machine,
                          Context &context);

/// Says so at the head of a result that judged the project when it held another model or other data, or
/// that a later run has failed to replace.
void flagIfOutOfDate(Result &result, const Study &study);

enum class MissingInputs { Refuse, Allow };

/// Refuses a release whose model or sets are no longer what was analysed, or whose last import has not
/// finished. Gives the names of those that are gone.
std::vector<std::string> verifyInputs(const Release &release, MissingInputs missing, Progress &progress);

} // namespace latentlens
