#pragma once

#include "core/base/Matrix.h"

#include <cstdint>
#include <limits>
#include <span>

namespace latentlens {

/// A figure that is not defined. It is null in JSON and "no data" on the screen.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// A set as the metrics see it. It owns nothing.
struct LabelledVectors
{
    RowsView vectors;                 ///< All finite.
    std::span<const int> labels;      ///< A class or noClass for each row.
    std::span<const int> predictions; ///< The same, or empty if they are not known.
};

} // namespace latentlens
