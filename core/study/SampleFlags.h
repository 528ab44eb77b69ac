#pragma once

#include "core/analyses/Parameter.h"

// How a verb is told some samples of one set.
namespace latentlens::flags::samples {

inline const Option<std::string> set{{.name = "set",
                                      .label = "Set",
                                      .help = "The samples' set.",
                                      .defaultValue = "test",
                                      .placeholder = "NAME"}};
inline const Option<std::vector<std::string>> sample{
    {.name = "sample",
     .label = "Samples",
     .help = "A relative path or index, as export lists it. May be given several times.",
     .placeholder = "KEY"}};

} // namespace latentlens::flags::samples
