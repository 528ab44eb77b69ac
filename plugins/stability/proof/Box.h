#pragma once

#include <vector>

namespace latentlens::stability {

/// One closed interval for each feature.
struct Box
{
    std::vector<double> lower;
    std::vector<double> upper;
};

} // namespace latentlens::stability
