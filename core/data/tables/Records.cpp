#include "core/data/tables/Records.h"

#include "core/data/common/Refusals.h"

namespace latentlens::data {
namespace {

void appendLine(std::string &text, std::span<const std::string> cells)
{
    for (const std::string &cell : cells) {
        text += &cell == cells.data() ? "\"" : ",\"";
        for (const char letter : cell) {
            if (letter == '"')
                text += '"';
            text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
        }
        text += '"';
    }
    text += '\n';
}

} // namespace

Records::Records(std::filesystem::path file, std::size_t sourceSize)
    : m_file(std::move(file))
    , m_largestBody(16 * sourceSize + (1 << 20))
{
}

void Records::set(const std::string &column, std::string cell)
{
    const auto [place, isNew] = m_placeOfColumn.try_emplace(column, m_columns.size());
    if (isNew)
        m_columns.push_back(column);
    m_row.resize(m_columns.size());
    m_row[place->second] = std::move(cell);
}

void Records::endRow()
{
    appendLine(m_body, m_row);
    m_row.clear();
    if (m_body.size() > m_largestBody)
        throw inputError(m_file, "Its records share too few fields to be the rows of one table.",
                         "Give each record the same fields, such as file and label.");
}

std::string Records::csv() const
{
    std::string text;
    appendLine(text, m_columns);
    return text + m_body;
}

} // namespace latentlens::data
