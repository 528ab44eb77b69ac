#pragma once

#include "core/data/arrays/ElementType.h"
#include "core/data/common/ByteSource.h"

#include <functional>

namespace latentlens::data {

struct ArrayHeader
{
    ElementType type;
    std::vector<std::int64_t> shape;
    bool fortranOrder = false;

    int rank() const { return int(shape.size()); }
    std::int64_t rows() const { return shape.empty() ? 1 : shape.front(); }
    std::int64_t rowLength() const;
    std::uint64_t rowBytes() const { return std::uint64_t(rowLength()) * std::uint64_t(type.size); }
    /// As Python prints it.
    std::string shapeText() const;
};

/// An array in C order whose elements stay in their file.
struct Array : ArrayHeader
{
    std::filesystem::path file;
    ByteRange bytes;
};

/// Whether the bytes start as this format does.
bool isNpy(std::string_view head);
bool isIdx(std::string_view head);

/// Reads the header of an .npy or IDX array, and refuses a shape past the limits.
ArrayHeader readArrayHeader(ByteStream &stream);
/// Takes the rest of the stream as the header's elements.
Array readArrayBody(const ArrayHeader &header, ByteStream &stream, Progress &progress);
Array readArray(const std::filesystem::path &file, Progress &progress);

/// Calls back with whole rows, a few at a time.
void forEachBlock(
    const Array &array, Progress &progress,
    const std::function<void(std::int64_t firstRow, std::int64_t rows, const std::byte *)> &use);

} // namespace latentlens::data
