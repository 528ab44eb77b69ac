#pragma once

#include "core/analyses/Analysis.h"
#include "core/store/Project.h"

namespace latentlens {

/// A result as a project holds it. Reading it needs neither the inputs nor the plugin that made it.
struct KeptResult
{
    Run run;
    Arguments arguments;
    std::string command;

    Result read() const;
};

/// Takes the place of an earlier result with the same arguments and input hashes.
void keepResult(Project &project, const Analysis &analysis, const Arguments &arguments, const Result &result);

/// The newest first.
std::vector<KeptResult> keptResults(const Project &project, const std::string &analysis);

/// The verbs that the project keeps results of, whether or not they are installed.
std::vector<std::string> verbsWithResults(const Project &project);

} // namespace latentlens
