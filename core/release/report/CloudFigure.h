#pragma once

#include "core/study/Layout.h"

namespace latentlens::html {

/// The layout's first two axes, drawn without a display, with the centroids named and the errors crossed.
std::string cloudFigure(const LoadedStudy &study, const Layout &layout);

} // namespace latentlens::html
