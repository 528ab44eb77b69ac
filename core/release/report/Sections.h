#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Text.h"
#include "core/release/report/Html.h"
#include "core/study/Scores.h"

// The parts of a project's report. They run no model and read none of the user's data.
namespace latentlens {

struct ReportSource
{
    Project &project;
    const LoadedStudy &study;
    const StudyScores &scores;
    DeviceChoice device;
    Progress &progress;
};

/// From pairs of a flag's name and its value.
Scalar givenSettings(const auto &settings)
{
    std::string flags;
    for (const auto &[name, value] : settings)
        flags.append(flags.empty() ? "--" : " --").append(name).append("=").append(shellQuoted(value));
    return {"Settings given", flags.empty() ? "None: the defaults" : flags};
}

html::Section overviewSection(const ReportSource &source);
html::Section classSection(const ReportSource &source);
html::Section campaignSection(const ReportSource &source);
html::Section mutationSection(const ReportSource &source);
/// One for each verb whose results the project keeps, installed or not.
std::vector<html::Section> keptResultSections(const ReportSource &source, const Analyses &installed);
html::Section provenanceSection(const ReportSource &source);

} // namespace latentlens
