#include "core/data/tables/Rows.h"

#include "core/base/Text.h"
#include "core/data/common/Names.h"

#include <algorithm>
#include <map>

namespace latentlens::data {
namespace {

/// Also drops the invisible characters that come with text pasted from the web or from joined files.
std::string_view cleaned(std::string_view cell)
{
    const auto visible = [](unsigned char letter) { return letter > ' ' && letter < 0x80; };
    if (cell.empty() || (visible(cell.front()) && visible(cell.back())))
        return cell;
    for (std::size_t before = 0; before != cell.size();) {
        before = cell.size();
        cell = trimmed(cell);
        for (const std::string_view blank : {"\u00a0", "\u200b", "\u202f", "\ufeff"}) {
            cell.remove_prefix(cell.starts_with(blank) ? blank.size() : 0);
            cell.remove_suffix(cell.ends_with(blank) ? blank.size() : 0);
        }
    }
    return cell;
}

/// Among the first rows, the mean of the share that split and the share that have the commonest count of
/// cells.
double regularity(std::string_view text, char delimiter)
{
    std::map<std::size_t, int> rowsOfWidth;
    int rows = 0;
    int split = 0;
    RowReader reader(text, delimiter);
    for (const Row *row = reader.next(); row && rows < 200; row = reader.next()) {
        if (row->cells.front().starts_with('#'))
            continue;
        if (row->cells.size() > 1) {
            ++rowsOfWidth[row->cells.size()];
            ++split;
        }
        ++rows;
    }
    int most = 0;
    for (const auto &[width, count] : rowsOfWidth)
        most = std::max(most, count);
    return rows == 0 ? 0 : (most + split) / (2.0 * rows);
}

} // namespace

std::size_t Row::filledWidth() const
{
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty())
        --width;
    return width;
}

RowReader::RowReader(std::string_view text, char delimiter)
    : m_left(text)
    , m_delimiter(delimiter)
{
}

bool RowReader::endsCell(char letter) const
{
    return letter == m_delimiter || letter == '\n' || (m_delimiter == ' ' && letter == '\t');
}

/// Nothing if the quotes are part of the text, as in: "5" floppy
std::optional<std::string_view> RowReader::takeQuotedCell()
{
    const char quote = m_left.front();
    // An apostrophe may start a name, so it only quotes within one line.
    const std::string_view reach = quote == '"' ? m_left : m_left.substr(0, m_left.find('\n'));
    std::size_t end = reach.find(quote, 1);
    while (end != std::string_view::npos && end + 1 < reach.size() && reach[end + 1] == quote)
        end = reach.find(quote, end + 2);
    if (end == std::string_view::npos) {
        m_row.unclosedQuote = m_row.unclosedQuote || quote == '"';
        return std::nullopt;
    }
    std::size_t after = end + 1;
    while (m_delimiter != ' ' && after < m_left.size() && m_left[after] == ' ')
        ++after;
    if (after < m_left.size() && !endsCell(m_left[after]))
        return std::nullopt;
    const std::string_view cell = m_left.substr(1, end - 1);
    m_left.remove_prefix(after);
    m_line += std::ranges::count(cell, '\n');
    if (!cell.contains(quote))
        return cell;
    std::string &plain = m_unescaped.emplace_back();
    for (std::size_t at = 0; at < cell.size(); at += cell[at] == quote ? 2 : 1)
        plain += cell[at];
    return plain;
}

std::string_view RowReader::takeCell()
{
    while (m_left.starts_with(' ') || (m_delimiter == ' ' && m_left.starts_with('\t')))
        m_left.remove_prefix(1);
    if (m_left.starts_with('"') || m_left.starts_with('\'')) {
        if (const std::optional<std::string_view> cell = takeQuotedCell())
            return cleaned(*cell);
    }
    std::size_t length = 0;
    while (length < m_left.size() && !endsCell(m_left[length]))
        ++length;
    const std::string_view cell = m_left.substr(0, length);
    m_left.remove_prefix(length);
    // Spreadsheets keep leading zeros by writing ="007".
    if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"'))
        return cell.substr(2, cell.size() - 3);
    return cleaned(cell);
}

const Row *RowReader::next()
{
    while (!m_left.empty()) {
        m_row.line = m_line;
        m_row.cells.clear();
        m_row.unclosedQuote = false;
        m_unescaped.clear();
        for (bool more = true; more; m_left.remove_prefix(m_left.empty() ? 0 : 1)) {
            m_row.cells.push_back(takeCell());
            more = !m_left.empty() && m_left.front() != '\n';
        }
        ++m_line;
        if (m_delimiter == ' ')
            m_row.cells.resize(m_row.filledWidth());
        if (m_row.filledWidth() > 0)
            return &m_row;
    }
    return nullptr;
}

char findDelimiter(std::string_view text, std::string_view candidates)
{
    char best = noDelimiter;
    double bestShare = 0.4;
    for (const char delimiter : candidates) {
        // Decimal commas and spaces in names are regular too, so a later candidate has to be clearly better.
        const double share = regularity(text, delimiter);
        if (share > bestShare && (delimiter != ' ' || best == noDelimiter)) {
            best = delimiter;
            bestShare = share + 0.25;
        }
    }
    return best;
}

std::optional<double> cellNumber(std::string_view cell)
{
    if (const std::optional<double> number = parseNumber(cell))
        return number;
    constexpr std::string_view typesetMinus = "\u2212";
    if (cell.size() > 64 || !(cell.contains(',') || cell.starts_with(typesetMinus)))
        return std::nullopt;
    std::string plain(cell);
    if (plain.starts_with(typesetMinus))
        plain.replace(0, typesetMinus.size(), "-");
    std::ranges::replace(plain, ',', '.');
    return parseNumber(plain);
}

bool isMissingMark(std::string_view cell)
{
    return cell.size() <= 7 &&
           isOneOf(lowerCase(cell), "na n/a nan <na> null none nil ? - -- \\n #n/a #num! #div/0! #value!");
}

} // namespace latentlens::data
