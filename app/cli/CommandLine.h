#pragma once

#include "core/analyses/Parameter.h"

#include <optional>

namespace latentlens {

struct Command
{
    std::string verb;
    Arguments arguments;
    bool json = false;
};

/// Nothing if help or the version was asked for, which is then printed. A mistake is an Error.
std::optional<Command> parseCommandLine(int argc, char **argv);

} // namespace latentlens
