#include "core/data/ArrayFiles.h"

#include "core/base/Files.h"
#include "core/base/System.h"
#include "core/data/arrays/Array.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>
#include <zlib-ng.h>

#include <bit>

namespace latentlens {
using namespace data;
namespace fs = std::filesystem;
namespace {

static_assert(std::endian::native == std::endian::little, "Arrays are written as they lie in memory.");

template <typename T>
ElementType typeOf()
{
    using Kind = ElementType::Kind;
    return {std::is_floating_point_v<T> ? Kind::Float
            : std::is_signed_v<T>       ? Kind::Signed
                                        : Kind::Unsigned,
            sizeof(T)};
}

/// The numbers one after another, each with its own type's width.
template <typename... Numbers>
std::string packed(Numbers... numbers)
{
    std::string bytes;
    (bytes.append(reinterpret_cast<const char *>(&numbers), sizeof numbers), ...);
    return bytes;
}

std::string npyHeader(const ArrayView &array)
{
    std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                                         array.type, ArrayHeader{{}, array.shape}.shapeText());
    constexpr std::size_t prefixSize = 10;
    dictionary.append(63 - (prefixSize + dictionary.size()) % 64, ' ') += '\n';
    return "\x93NUMPY" + packed(std::uint8_t(1), std::uint8_t(0), std::uint16_t(dictionary.size())) +
           dictionary;
}

Array readExpected(const fs::path &file, ElementType type, int rank)
{
    Array array = readArray(file, Progress::none());
    if (array.type != type || array.rank() != rank)
        throw inputError(file,
                         fmt::format("It holds {} of shape {}, where {} with {} was expected.",
                                     array.type.descr(), array.shapeText(), type.descr(),
                                     rank == 1 ? "one axis" : "two axes"),
                         "Write the file again.");
    return array;
}

// Archives are always written as ZIP64, so that arrays over 4 GB take no other path.
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
constexpr U16 zip64Version = 45;
constexpr U32 inExtraField = 0xffffffff;

/// The fields that an entry's own header and its line in the directory share.
std::string entryFields(U32 checksum, std::size_t nameLength, std::size_t extraLength)
{
    constexpr U16 utf8Names = 1 << 11;
    constexpr U16 firstOfJanuary1980 = 0x21;
    return packed(zip64Version, utf8Names, U16(0), U16(0), firstOfJanuary1980, checksum, inExtraField,
                  inExtraField, U16(nameLength), U16(extraLength));
}

std::string endOfArchive(U64 entries, U64 directoryOffset, U64 directorySize)
{
    return packed(U32(0x06064b50), U64(44), zip64Version, zip64Version, U32(0), U32(0), entries, entries,
                  directorySize, directoryOffset) +
           packed(U32(0x07064b50), U32(0), U64(directoryOffset + directorySize), U32(1)) +
           packed(U32(0x06054b50), U32(0), U16(0xffff), U16(0xffff), inExtraField, inExtraField, U16(0));
}

U32 checksumOf(U32 checksum, std::span<const std::byte> bytes)
{
    // A null pointer would restart the checksum.
    return bytes.empty()
               ? checksum
               : zng_crc32_z(checksum, reinterpret_cast<const std::uint8_t *>(bytes.data()), bytes.size());
}

} // namespace

ArrayView arrayView(const RowsView &matrix)
{
    return {"<f4", {matrix.rows(), matrix.cols()}, std::as_bytes(std::span(matrix.data(), matrix.size()))};
}

template <typename T>
ArrayView arrayView(std::span<const T> values)
{
    return {typeOf<T>().descr(), {std::ssize(values)}, std::as_bytes(values)};
}

void writeNpy(const fs::path &file, const ArrayView &array)
{
    AtomicFile output(file);
    output.write(npyHeader(array));
    output.write(array.bytes);
    output.commit();
}

void writeNpz(const fs::path &file, std::span<const NamedArray> arrays)
{
    AtomicFile output(file);
    std::string directory;
    U64 offset = 0;
    for (const auto &[stem, array] : arrays) {
        const std::string name = stem + ".npy";
        const std::string header = npyHeader(array);
        const U64 size = header.size() + array.bytes.size();
        const U32 checksum = checksumOf(checksumOf(0, std::as_bytes(std::span(header))), array.bytes);
        const std::string start = fmt::format("PK\3\4{}{}{}", entryFields(checksum, name.size(), 20), name,
                                              packed(U16(1), U16(16), size, size));
        output.write(start + header);
        output.write(array.bytes);
        directory +=
            fmt::format("PK\1\2{}{}{}{}{}", packed(zip64Version), entryFields(checksum, name.size(), 28),
                        packed(U16(0), U16(0), U16(0), U32(0), inExtraField), name,
                        packed(U16(1), U16(24), size, size, offset));
        offset += start.size() + size;
    }
    output.write(directory + endOfArchive(arrays.size(), offset, directory.size()));
    output.commit();
}

Vectors mapNpyMatrix(const fs::path &file)
{
    const Array array = readExpected(file, typeOf<float>(), 2);
    const MappedFile mapped(file);
    if (array.bytes.offset % alignof(float) != 0 || array.bytes.offset == 0 ||
        array.bytes.offset + array.bytes.size != mapped.bytes.size())
        return readNpyMatrix(file);
    const auto *values = reinterpret_cast<const float *>(mapped.bytes.data() + array.bytes.offset);
    return {{values, array.shape[0], array.shape[1]}, mapped.owner};
}

RowMatrix readNpyMatrix(const fs::path &file)
{
    const Array array = readExpected(file, typeOf<float>(), 2);
    RowMatrix matrix(array.shape[0], array.shape[1]);
    array.bytes.read(0, std::as_writable_bytes(std::span(matrix.data(), matrix.size())));
    return matrix;
}

template <typename T>
std::vector<T> readNpyVector(const fs::path &file)
{
    const Array array = readExpected(file, typeOf<T>(), 1);
    std::vector<T> values(array.rows());
    array.bytes.read(0, std::as_writable_bytes(std::span(values)));
    return values;
}

template ArrayView arrayView(std::span<const std::uint8_t>);
template ArrayView arrayView(std::span<const std::int32_t>);
template ArrayView arrayView(std::span<const std::int64_t>);
template ArrayView arrayView(std::span<const std::uint64_t>);
template ArrayView arrayView(std::span<const float>);
template ArrayView arrayView(std::span<const double>);
template std::vector<std::uint8_t> readNpyVector(const fs::path &);
template std::vector<std::int32_t> readNpyVector(const fs::path &);
template std::vector<std::int64_t> readNpyVector(const fs::path &);
template std::vector<std::uint64_t> readNpyVector(const fs::path &);
template std::vector<float> readNpyVector(const fs::path &);
template std::vector<double> readNpyVector(const fs::path &);

} // namespace latentlens
