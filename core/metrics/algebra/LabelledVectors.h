#pragma once

#include "core/base/Matrix.h"

#include <cstdint>
#include <span>

namespace latentlens {

/// A set as the metrics see it. It owns nothing.
struct LabelledVectors
{
    RowsView vectors;                 ///< All finite.
    std::span<const int> labels;      ///< A class or noClass for each row.
    std::span<const int> predictions; ///< The same, or empty if they are not known.
};

} // namespace latentlens
