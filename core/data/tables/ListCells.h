#pragma once

#include <string_view>
#include <vector>

// A vector in one cell, as JSON, NumPy and PyTorch print one, or as many numbers with spaces between.
namespace latentlens::data {

/// By its brackets alone.
bool mayBeList(std::string_view cell);
/// Empty if it is no such list. A gap, or the "..." of a shortened list, is NaN.
std::vector<float> numbersInCell(std::string_view cell);

} // namespace latentlens::data
