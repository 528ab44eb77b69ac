#pragma once

#include "core/verbs/PluginLoader.h"

namespace latentlens {

/// The parameters of the verb open, which the command line checks and hands on to the window's program.
inline Parameters openParameters()
{
    using Type = Parameter::Type;
    std::vector<std::string> pages{"latent", "corner-cases", "robustness", "mutation", "release"};
    for (const Plugin &plugin : plugins().loaded)
        pages.push_back(plugin.analysis->name());
    return {{.name = "project",
             .type = Type::Path,
             .help = "A project folder. Without one, the start page opens.",
             .placeholder = "PROJECT",
             .positional = true},
            {.name = "sample", .type = Type::Flag, .help = "Opens the sample: Fashion-MNIST and a LeNet-5."},
            {.name = "page", .type = Type::Choice, .help = "The page to show.", .choices = pages},
            {.name = "theme",
             .type = Type::Choice,
             .help = "Overrides the remembered theme.",
             .choices = {"light", "dark"}},
            {.name = "window-size",
             .type = Type::Size,
             .help = "Overrides the remembered size.",
             .minimum = 600,
             .maximum = 16384},
            {.name = "screenshot",
             .type = Type::Path,
             .help = "Draws the window, saves it as a picture and exits.",
             .placeholder = "FILE"}};
}

} // namespace latentlens
