#pragma once

#include <bit>
#include <cstring>
#include <string_view>

namespace latentlens::data {

/// The integer at that offset, or 0 where the bytes end before it does.
template <typename T>
T integerAt(std::string_view bytes, std::size_t offset, std::endian order)
{
    T value = 0;
    if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
        std::memcpy(&value, bytes.data() + offset, sizeof value);
    return order == std::endian::native ? value : std::byteswap(value);
}

inline bool hasAt(std::string_view bytes, std::size_t offset, std::string_view expected)
{
    return offset <= bytes.size() && bytes.substr(offset).starts_with(expected);
}

} // namespace latentlens::data
