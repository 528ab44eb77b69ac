#pragma once

#include "core/analyses/Result.h"

namespace latentlens::html {

/// The plot as inline SVG, with its title and legend.
std::string plotFigure(const Plot &plot);

} // namespace latentlens::html
