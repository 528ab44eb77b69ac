#include "core/base/Csv.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace latentlens {

CsvWriter::CsvWriter(const std::filesystem::path &file)
    : m_file(file)
{
}

void CsvWriter::startField()
{
    if (std::exchange(m_inRow, true))
        m_pending += ',';
}

CsvWriter &CsvWriter::text(std::string_view value)
{
    startField();
    const bool needsQuotes = value.find_first_of(",;\"\t\r\n") != std::string_view::npos;
    if (needsQuotes)
        m_pending += '"';
    if (trimmed(value).find_first_of("=+-@") == 0 && !parseNumber(value))
        m_pending += '\'';
    for (const char letter : value)
        m_pending.append(letter == '"' ? 2 : 1, letter);
    if (needsQuotes)
        m_pending += '"';
    return *this;
}

CsvWriter &CsvWriter::number(float value)
{
    startField();
    if (!std::isnan(value))
        m_pending += fmt::to_string(value);
    return *this;
}

void CsvWriter::endRow()
{
    m_pending += '\n';
    m_inRow = false;
    if (m_pending.size() > (1 << 20))
        m_file.write(std::exchange(m_pending, {}));
}

void CsvWriter::commit()
{
    m_file.write(m_pending);
    m_file.commit();
}

} // namespace latentlens
