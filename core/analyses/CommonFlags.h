#pragma once

#include "core/analyses/Parameter.h"
#include "core/base/Limits.h"

namespace latentlens::flags::common {

inline const Option<std::string> project{
    {.name = "project",
     .type = Parameter::Type::Path,
     .label = "Project",
     .help = "Keeps the result in this project, with its charts and pictures, for the window to show.",
     .group = "Machine",
     .placeholder = "DIR"}};
inline const Option<bool> example{
    {.name = "example",
     .label = "Start from the example",
     .help = "Takes what is not given from an example that comes with LatentLens.",
     .group = "Machine"}};
inline const Option<std::string> device{
    {.name = "device",
     .label = "Device",
     .help = "Where models and large searches run. auto takes CUDA where there is one.",
     .group = "Machine",
     .defaultValue = "auto",
     .placeholder = "auto|cpu|cuda[:N]"}};
inline const Option<int> threads{{.name = "threads",
                                  .label = "Threads",
                                  .help = "How many threads to use. 0 takes one for each core.",
                                  .group = "Machine",
                                  .defaultValue = "0",
                                  .minimum = 0,
                                  .maximum = limits::threads}};

} // namespace latentlens::flags::common
