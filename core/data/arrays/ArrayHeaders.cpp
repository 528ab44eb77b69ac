#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/data/arrays/Array.h"
#include "core/data/common/Bytes.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

using Kind = ElementType::Kind;

std::optional<ElementType> idxType(char code)
{
    switch (code) {
    case 0x08:
        return ElementType{Kind::Unsigned, 1, false};
    case 0x09:
        return ElementType{Kind::Signed, 1, false};
    case 0x0b:
        return ElementType{Kind::Signed, 2, true};
    case 0x0c:
        return ElementType{Kind::Signed, 4, true};
    case 0x0d:
        return ElementType{Kind::Float, 4, true};
    case 0x0e:
        return ElementType{Kind::Float, 8, true};
    default:
        return std::nullopt;
    }
}

ArrayHeader readIdxHeader(std::string_view magic, ByteStream &stream)
{
    ArrayHeader header{*idxType(magic[2])};
    for (int axis = 0; axis < magic[3]; ++axis)
        header.shape.push_back(integerAt<std::uint32_t>(stream.readExactly(4), 0, std::endian::big));
    return header;
}

/// What follows a key of the Python dictionary that an .npy header is.
std::string_view valueOf(std::string_view dictionary, std::string_view key, const fs::path &file)
{
    const std::size_t colon = dictionary.find(':', dictionary.find(key));
    const std::string_view value =
        colon == std::string_view::npos ? "" : trimmed(dictionary.substr(colon + 1));
    if (value.empty())
        throw damagedError(file, "NumPy", fmt::format("its header gives no {}", key));
    return value;
}

ElementType npyType(std::string_view value, const fs::path &file)
{
    if (value.starts_with('['))
        throw inputError(
            file, "It holds a structured array, with named fields.",
            "Save the samples and the labels as plain arrays: np.savez(file, x=..., labels=...).");
    const std::string_view descr = value.substr(1, value.find(value.front(), 1) - 1);
    if (descr.contains('O'))
        throw inputError(file,
                         "It holds pickled Python objects, which are never loaded since they can run code.",
                         "Save plain arrays, for example with np.stack(items) or labels.astype(str).");
    if (const std::optional<ElementType> type = ElementType::parse(descr))
        return *type;
    throw inputError(file, fmt::format("Its elements have the type {}, which is not read.", excerpt(descr)),
                     "Save real numbers or text, for example with array.astype(np.float32).");
}

std::vector<std::int64_t> npyShape(std::string_view value, const fs::path &file)
{
    const std::size_t end = value.find(')');
    if (!value.starts_with('(') || end == std::string_view::npos)
        throw damagedError(file, "NumPy", "its shape is not a tuple");
    std::vector<std::string> sides = split(value.substr(1, end - 1), ',');
    if (!sides.empty() && trimmed(sides.back()).empty())
        sides.pop_back();
    std::vector<std::int64_t> shape;
    for (const std::string &side : sides) {
        // Python 2 wrote long integers as 28L.
        shape.push_back(parseInteger(std::string_view(side).substr(0, side.find('L'))).value_or(-1));
        if (shape.back() < 0 || shape.size() > 64)
            throw damagedError(file, "NumPy", "its shape is not a list of sizes");
    }
    return shape;
}

ArrayHeader readNpyHeader(ByteStream &stream)
{
    const fs::path &file = stream.path();
    const std::string version = stream.readExactly(4);
    if (!version.starts_with("PY") || version[2] < 1 || version[2] > 3)
        throw damagedError(file, "NumPy", "its format version is not 1, 2 or 3");
    std::string lengthBytes = stream.readExactly(version[2] == 1 ? 2 : 4);
    lengthBytes.resize(4);
    const auto length = integerAt<std::uint32_t>(lengthBytes, 0, std::endian::little);
    if (length > 1 << 20)
        throw damagedError(file, "NumPy", "its header is longer than any array needs");
    const std::string dictionary = stream.readExactly(length);
    const std::string_view order = valueOf(dictionary, "fortran_order", file);
    if (!order.starts_with("True") && !order.starts_with("False"))
        throw damagedError(file, "NumPy", "its order is neither C nor Fortran");
    return {npyType(valueOf(dictionary, "descr", file), file),
            npyShape(valueOf(dictionary, "shape", file), file), order.starts_with("True")};
}

/// After this, no product of the sides and the element size overflows.
void checkShape(const ArrayHeader &header, const fs::path &file)
{
    if (header.rows() > 0)
        checkSampleCount(file, header.rows());
    double rowBytes = header.type.size;
    for (int axis = 1; axis < header.rank(); ++axis)
        rowBytes *= double(std::max<std::int64_t>(header.shape[axis], 1));
    if (rowBytes > 32.0 * limits::pixelsPerImage)
        throw Error(Error::Kind::Limit, file,
                    fmt::format("Its header gives the shape {}. The limits are {} pixels an image and {} "
                                "dimensions a vector.",
                                header.shapeText(), grouped(limits::pixelsPerImage),
                                grouped(limits::dimensions)),
                    "Check that the first axis counts the samples.");
}

} // namespace

bool isNpy(std::string_view head)
{
    return head.starts_with("\x93NUM");
}

bool isIdx(std::string_view head)
{
    return head.size() >= 4 && head[0] == 0 && head[1] == 0 && idxType(head[2]) && head[3] >= 1 &&
           head[3] <= 4;
}

ArrayHeader readArrayHeader(ByteStream &stream)
{
    const std::string magic = stream.readExactly(4);
    if (!isNpy(magic) && !isIdx(magic))
        throw inputError(stream.path(), "It is not a NumPy or IDX array.", "Save it with np.save.");
    ArrayHeader header = isNpy(magic) ? readNpyHeader(stream) : readIdxHeader(magic, stream);
    checkShape(header, stream.path());
    return header;
}

} // namespace latentlens::data
