#include "core/data/arrays/Array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace latentlens::data {
namespace {

/// The place in a C-order row of the element that Fortran order puts at this place.
std::int64_t placeInRow(const ArrayHeader &header, std::int64_t fortranPlace)
{
    std::int64_t place = 0;
    for (const std::int64_t side : std::span(header.shape).subspan(1)) {
        place = place * side + fortranPlace % side;
        fortranPlace /= side;
    }
    return place;
}

/// In Fortran order a sample is strewn over the whole file, so the array is turned once, a block at a time.
ByteRange toRowOrder(const Array &array, Progress &progress)
{
    const auto spool = std::make_shared<Spool>(array.file);
    const std::int64_t size = array.type.size;
    const std::int64_t length = array.rowLength();
    const std::int64_t step = std::clamp<std::int64_t>((32 << 20) / (length * size), 1, array.rows());
    std::vector<std::byte> block(step * length * size);
    std::vector<std::byte> column(step * size);
    for (std::int64_t first = 0; first < array.rows(); first += step) {
        const std::int64_t rows = std::min(step, array.rows() - first);
        for (std::int64_t element = 0; element < length; ++element) {
            if (element % 4096 == 0)
                progress.step("Reordering", first, array.rows());
            array.bytes.read((element * array.rows() + first) * size, std::span(column).first(rows * size));
            const std::int64_t place = placeInRow(array, element);
            for (std::int64_t row = 0; row < rows; ++row)
                std::memcpy(&block[(row * length + place) * size], &column[row * size], size);
        }
        spool->append(std::span(block).first(rows * length * size));
    }
    return {spool, 0, spool->size()};
}

} // namespace

std::int64_t ArrayHeader::rowLength() const
{
    std::int64_t length = 1;
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
        length *= shape[axis];
    return length;
}

std::string ArrayHeader::shapeText() const
{
    return fmt::format("({}{})", fmt::join(shape, ", "), rank() == 1 ? "," : "");
}

Array readArrayBody(const ArrayHeader &header, ByteStream &stream, Progress &progress)
{
    Array array{header, stream.path(), stream.declaredRest(header.rows() * header.rowBytes(), progress)};
    if (array.fortranOrder && array.rank() > 1 && array.bytes.size > 0)
        array.bytes = toRowOrder(array, progress);
    array.fortranOrder = false;
    return array;
}

Array readArray(const std::filesystem::path &file, Progress &progress)
{
    const std::unique_ptr<ByteStream> stream = openStream(file);
    return readArrayBody(readArrayHeader(*stream), *stream, progress);
}

void forEachBlock(const Array &array, Progress &progress,
                  const std::function<void(std::int64_t, std::int64_t, const std::byte *)> &use)
{
    if (array.bytes.size == 0)
        return;
    const auto rowBytes = std::int64_t(array.rowBytes());
    const std::int64_t step = std::clamp<std::int64_t>((1 << 18) / rowBytes, 1, array.rows());
    std::vector<std::byte> block(step * rowBytes);
    for (std::int64_t first = 0; first < array.rows(); first += step) {
        progress.step("Reading", first, array.rows());
        const std::int64_t rows = std::min(step, array.rows() - first);
        array.bytes.read(first * rowBytes, std::span(block).first(rows * rowBytes));
        use(first, rows, block.data());
    }
}

} // namespace latentlens::data
