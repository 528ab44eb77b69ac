#pragma once

#include "core/base/Progress.h"
#include "plugins/history/reports/Version.h"

namespace latentlens::history {

struct Inputs
{
    std::vector<std::string> reports;       ///< The oldest first.
    std::vector<std::string> sourceFolders; ///< None, or one for each report.
    std::string repository;
    std::vector<std::string> revisions; ///< One for each report if there is a repository.
    std::vector<std::string> sets;      ///< For projects.
    bool ignoresSources = false;
};

/// Tells each format by content, finds the sources if there are any, and checks that they fit.
std::vector<Version> readVersions(const Inputs &inputs, Progress &progress);

} // namespace latentlens::history
