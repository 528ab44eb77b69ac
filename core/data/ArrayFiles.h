#pragma once

#include "core/table/Vectors.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

// NumPy files as the project and the exports use them: little-endian, in C order, written atomically.
namespace latentlens {

struct ArrayView
{
    std::string type; ///< NumPy's descr, such as "<f4".
    std::vector<std::int64_t> shape;
    std::span<const std::byte> bytes;
};

struct NamedArray
{
    std::string name;
    ArrayView array;
};

ArrayView arrayView(const RowsView &matrix);
/// For std::uint8_t, std::int32_t, std::int64_t, std::uint64_t, float and double.
template <typename T>
ArrayView arrayView(std::span<const T> values);

void writeNpy(const std::filesystem::path &file, const ArrayView &array);
void writeNpz(const std::filesystem::path &file, std::span<const NamedArray> arrays);

/// These map the file, or read straight into the result, and refuse another type or rank.
Vectors mapNpyMatrix(const std::filesystem::path &file);
RowMatrix readNpyMatrix(const std::filesystem::path &file);
template <typename T>
std::vector<T> readNpyVector(const std::filesystem::path &file);

} // namespace latentlens
