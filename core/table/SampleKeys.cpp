#include "core/table/SampleKeys.h"

#include "core/base/Text.h"

#include <unordered_map>
#include <utility>

namespace latentlens {

SampleKeys::SampleKeys(std::vector<std::int32_t> numbers)
    : m_numbers(std::move(numbers))
{
}

SampleKeys::SampleKeys(std::vector<std::uint8_t> text)
    : m_text(std::move(text))
{
    std::size_t start = 0;
    for (std::size_t at = 0; at < m_text.size(); ++at) {
        if (m_text[at] == 0)
            m_starts.push_back(std::exchange(start, at + 1));
    }
}

void SampleKeys::append(std::string_view key)
{
    if (m_starts.empty()) {
        const auto number = std::int32_t(parseInteger(key).value_or(0));
        if (std::to_string(number) == key) {
            m_numbers.push_back(number);
            return;
        }
        for (const std::int32_t earlier : std::exchange(m_numbers, {}))
            appendText(std::to_string(earlier));
    }
    appendText(key);
}

void SampleKeys::appendText(std::string_view key)
{
    m_starts.push_back(m_text.size());
    key = key.substr(0, key.find('\0'));
    m_text.insert(m_text.end(), key.begin(), key.end());
    m_text.push_back(0);
}

std::string SampleKeys::operator[](std::size_t row) const
{
    return m_starts.empty() ? std::to_string(m_numbers[row])
                            : std::string(reinterpret_cast<const char *>(&m_text[m_starts[row]]));
}

std::vector<int> SampleKeys::find(std::span<const std::string> keys) const
{
    std::unordered_map<std::string_view, int> rowOfKey;
    rowOfKey.reserve(keys.size());
    for (const std::string &key : keys)
        rowOfKey.emplace(key, -1);
    for (std::size_t row = 0; row < size() && !keys.empty(); ++row) {
        if (const auto found = rowOfKey.find((*this)[row]); found != rowOfKey.end())
            found->second = int(row);
    }
    std::vector<int> rows;
    rows.reserve(keys.size());
    for (const std::string &key : keys)
        rows.push_back(rowOfKey[key]);
    return rows;
}

} // namespace latentlens
