#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Text.h"
#include "core/release/report/Html.h"
#include "core/study/StudyDiagnosis.h"

// The parts of a project's report. They need neither the model nor the user's data.
namespace latentlens {

struct ReportSource
{
    Project &project;
    const LoadedStudy &study;
    const StudyScores &scores;
    const Diagnosis &diagnosis;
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

/// One page to act on: the verdict, the worst classes and the first problems. It shows their images if it
/// can.
html::Section summarySection(const ReportSource &source);
/// Those that the summary has no room for.
html::Section problemSection(const ReportSource &source);
html::Section overviewSection(const ReportSource &source);
html::Section classSection(const ReportSource &source);
html::Section campaignSection(const ReportSource &source);
html::Section mutationSection(const ReportSource &source);
/// One for each verb whose results the project keeps, installed or not.
std::vector<html::Section> keptResultSections(const ReportSource &source, const Analyses &installed);
html::Section provenanceSection(const ReportSource &source);

} // namespace latentlens
