#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace latentlens::data {

struct ElementType
{
    /// With NumPy's letters.
    enum class Kind : char {
        Bool = 'b',
        Signed = 'i',
        Unsigned = 'u',
        Float = 'f',
        Bytes = 'S',
        Unicode = 'U'
    };

    Kind kind = Kind::Unsigned;
    int size = 1; ///< In bytes.
    bool bigEndian = false;

    /// From NumPy's descr, such as "<f4". Nothing for a type that is neither a real number nor text.
    static std::optional<ElementType> parse(std::string_view descr);
    std::string descr() const;

    bool isText() const { return kind == Kind::Bytes || kind == Kind::Unicode; }
    bool isByte() const { return kind == Kind::Unsigned && size == 1; }
    bool operator==(const ElementType &) const = default;
};

/// For float and double. The bytes hold as many elements as there are values.
template <typename T>
void convertElements(ElementType type, const std::byte *bytes, std::span<T> values);

/// One text element, in UTF-8.
std::string elementText(ElementType type, const std::byte *bytes);

} // namespace latentlens::data
