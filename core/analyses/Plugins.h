#pragma once

#include "core/analyses/Analysis.h"
#include "core/base/Error.h"

#include <span>

namespace latentlens {

/// Raised whenever a plugin built against the headers before would no longer work.
inline constexpr int pluginInterfaceVersion = 2;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
/// Makes a library a plugin. Write it once, outside any namespace, with the name of the Analysis class.
#define LATENTLENS_PLUGIN(AnalysisClass)                                                                     \
    extern "C" [[gnu::visibility("default")]] int latentlensPluginInterface()                                \
    {                                                                                                        \
        return latentlens::pluginInterfaceVersion;                                                           \
    }                                                                                                        \
    extern "C" [[gnu::visibility("default")]] latentlens::Analysis *latentlensCreateAnalysis()               \
    {                                                                                                        \
        return new AnalysisClass;                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

} // namespace latentlens
