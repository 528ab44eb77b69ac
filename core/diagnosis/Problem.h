#pragma once

#include "core/base/Matrix.h"

#include <span>
#include <string>
#include <vector>

namespace latentlens {

/// Some samples of one set that have the same thing wrong with them.
struct Problem
{
    int classIndex = noClass; ///< The class that they are all of, if any.
    std::vector<int> rows;
    std::string sentence;
};

/// What one detector has found in one set.
struct Detection
{
    std::string code;
    std::vector<Problem> problems;
    std::string obstacle; ///< Why it could not look. Without problems and without this, there are none.

    /// Of that class, or of all for noClass. The labels are the set's.
    std::vector<int> rows(int classIndex, std::span<const int> labels) const;
};

} // namespace latentlens
