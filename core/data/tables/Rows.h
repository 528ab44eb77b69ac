#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace latentlens::data {

/// Stands for a table of one column.
inline constexpr char noDelimiter = '\n';

struct Row
{
    std::int64_t line = 0; ///< Where it starts, from 1.
    std::vector<std::string_view> cells;
    bool unclosedQuote = false;

    /// Blank past the row's end.
    std::string_view operator[](std::size_t column) const
    {
        return column < cells.size() ? cells[column] : "";
    }
    /// The count of cells up to the last that is not blank.
    std::size_t filledWidth() const;
};

/// Splits text into rows of trimmed, unquoted cells, and passes over blank rows. A space as the delimiter
/// stands for any run of spaces and tabs.
class RowReader
{
public:
    RowReader(std::string_view text, char delimiter);

    /// Null at the end. The row and its cells last until the next call.
    const Row *next();
    std::size_t bytesLeft() const { return m_left.size(); }

private:
    std::string_view takeCell();
    std::optional<std::string_view> takeQuotedCell();
    bool endsCell(char letter) const;

    std::string_view m_left;
    char m_delimiter;
    std::int64_t m_line = 1;
    Row m_row;
    std::deque<std::string> m_unescaped;
};

/// The delimiter that cuts most of the first rows into one count of cells, or noDelimiter.
char findDelimiter(std::string_view text, std::string_view candidates);

/// A number with a decimal point or a decimal comma.
std::optional<double> cellNumber(std::string_view cell);
/// The ways in which spreadsheets, R and databases write that there is no value.
bool isMissingMark(std::string_view cell);

} // namespace latentlens::data
