#include "core/data/arrays/ElementType.h"

#include "core/base/Text.h"
#include "core/data/common/TextFile.h"

#include <Eigen/Core>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace latentlens::data {
namespace {

template <typename Stored, typename T>
void convertFrom(bool swapped, const std::byte *bytes, std::span<T> values)
{
    std::array<std::byte, sizeof(Stored)> element{};
    for (T &value : values) {
        std::memcpy(element.data(), bytes, element.size());
        if (swapped)
            std::ranges::reverse(element);
        value = T(std::bit_cast<Stored>(element));
        bytes += element.size();
    }
}

/// Converts from whichever of the types has the element's size.
template <typename... Stored, typename T>
void convertFromOneOf(ElementType type, const std::byte *bytes, std::span<T> values)
{
    const bool swapped = type.bigEndian != (std::endian::native == std::endian::big);
    ((type.size == sizeof(Stored) ? convertFrom<Stored>(swapped, bytes, values) : void()), ...);
}

} // namespace

std::optional<ElementType> ElementType::parse(std::string_view descr)
{
    if (descr.size() < 3 || !std::string_view("<>|=").contains(descr[0]) ||
        !std::string_view("biufSU").contains(descr[1]))
        return std::nullopt;
    const std::int64_t count = parseInteger(descr.substr(2)).value_or(0);
    if (count < 1 || count > 4096)
        return std::nullopt;
    const auto kind = Kind(descr[1]);
    const int size = int(kind == Kind::Unicode ? 4 * count : count);
    const ElementType type{kind, size, descr[0] == '>' && size > 1};
    const bool known = kind == Kind::Bool ? size == 1
                       : kind == Kind::Float
                           ? size == 2 || size == 4 || size == 8 || size == sizeof(long double)
                           : size == 1 || size == 2 || size == 4 || size == 8;
    return known || type.isText() ? std::optional(type) : std::nullopt;
}

std::string ElementType::descr() const
{
    const char order = bigEndian ? '>' : '<';
    return fmt::format("{}{}{}", size == 1 ? '|' : order, char(kind),
                       kind == Kind::Unicode ? size / 4 : size);
}

template <typename T>
void convertElements(ElementType type, const std::byte *bytes, std::span<T> values)
{
    if (type.kind == ElementType::Kind::Float)
        convertFromOneOf<Eigen::half, float, double, long double>(type, bytes, values);
    else if (type.kind == ElementType::Kind::Signed)
        convertFromOneOf<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type, bytes, values);
    else
        convertFromOneOf<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type, bytes, values);
}

template void convertElements(ElementType, const std::byte *, std::span<float>);
template void convertElements(ElementType, const std::byte *, std::span<double>);

std::string elementText(ElementType type, const std::byte *bytes)
{
    const std::string_view stored(reinterpret_cast<const char *>(bytes), std::size_t(type.size));
    const std::string text =
        type.kind == ElementType::Kind::Bytes
            ? fromEightBit(std::string(stored))
            : fromUnicode(stored, 4, type.bigEndian ? std::endian::big : std::endian::little);
    return std::string(trimmed(std::string_view(text).substr(0, text.find('\0'))));
}

} // namespace latentlens::data
