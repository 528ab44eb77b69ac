#pragma once

#include "core/analyses/Parameter.h"

namespace latentlens::flags::replay {

inline const Option<std::string> model{
    Parameter{"model", Parameter::Type::Path, "Model",
              "Another model for the same classes. By default the project's."}};
inline const Option<std::string> output{{.name = "output",
                                         .label = "Output",
                                         .help = "Which of several outputs holds the class scores.",
                                         .placeholder = "NAME"}};
inline const Option<double> maxFailing{{.name = "max-failing",
                                        .label = "Most failing",
                                        .help = "Exits with 1 if a larger share of the cases still fails.",
                                        .placeholder = "SHARE",
                                        .minimum = 0,
                                        .maximum = 1}};
inline const Option<bool> all{Parameter{"all", Parameter::Type::Flag, "All cases",
                                        "Also runs the cases that are judged invalid or wrongly labelled."}};

} // namespace latentlens::flags::replay
