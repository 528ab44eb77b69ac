#pragma once

#include "core/analyses/Analysis.h"
#include "core/study/Scores.h"

namespace latentlens {

/// What the verbs that work on an existing project start from.
struct OpenedProject
{
    OpenedProject(const Arguments &arguments, Progress &progress);

    static Parameter parameter();

    /// With the settings that analyze used last, and all that is at hand.
    StudyScores scores(Progress &progress) const;
    /// Refuses a key that the set does not hold.
    std::vector<SampleRef> find(const std::string &set, const std::vector<std::string> &keys) const;

    std::shared_ptr<Project> project;
    LoadedStudy study;
    DeviceChoice device;
};

} // namespace latentlens
