#pragma once

#include "core/data/arrays/Array.h"
#include "core/data/common/Dataset.h"

namespace latentlens::data {

/// How images of one size lie in records of one size.
struct ImageLayout
{
    enum class Order { Interleaved, Planar, PlanarByColumn };

    ElementType type;
    ImageShape shape; ///< As stored: a fourth channel is alpha.
    Order order = Order::Interleaved;
    int leadingBytes = 0; ///< Before the pixels of each record.

    std::uint64_t recordBytes() const { return leadingBytes + std::uint64_t(shape.values()) * type.size; }
};

/// Tells samples x height x width from NHWC and NCHW, and refuses a shape that could be either.
ImageLayout layoutOf(const ArrayHeader &header, const std::filesystem::path &file);

/// A set of the records in the parts, one after another, read on demand. The labels are final positions.
/// Unless the elements are bytes, this reads them once to learn which value is white.
std::shared_ptr<const Dataset> makeArrayImages(DatasetInfo info, std::vector<int> labels,
                                               const ImageLayout &layout, std::vector<ByteRange> parts,
                                               Progress &progress);

} // namespace latentlens::data
