#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace latentlens {

/// The keys of a table's rows, packed: four bytes each while all are indices, and one block of text
/// otherwise.
class SampleKeys
{
public:
    SampleKeys() = default;
    explicit SampleKeys(std::vector<std::int32_t> numbers);
    /// Each key ends with a zero byte.
    explicit SampleKeys(std::vector<std::uint8_t> text);

    void append(std::string_view key);

    std::size_t size() const { return m_numbers.size() + m_starts.size(); }
    std::string operator[](std::size_t row) const;

    /// The row of each key, or -1.
    std::vector<int> find(std::span<const std::string> keys) const;

    /// One of the two is empty.
    std::span<const std::int32_t> numbers() const { return m_numbers; }
    std::span<const std::uint8_t> text() const { return m_text; }

private:
    void appendText(std::string_view key);

    std::vector<std::int32_t> m_numbers;
    std::vector<std::uint8_t> m_text;
    std::vector<std::size_t> m_starts;
};

} // namespace latentlens
