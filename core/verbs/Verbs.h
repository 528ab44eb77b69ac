#pragma once

#include "core/analyses/Analysis.h"

namespace latentlens {

const Analyses &builtInAnalyses();
/// The built-in ones, and then the plugins'.
Analyses analyses();
/// Loads the plugins only if no built-in verb has the name.
const Analysis &findAnalysis(std::string_view name);

} // namespace latentlens
