#include "core/analyses/Result.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <cmath>

namespace latentlens {

std::string formatValue(const Value &value, ValueFormat format)
{
    if (const auto *text = std::get_if<std::string>(&value))
        return *text;
    const double number = std::get<double>(value);
    if (std::isnan(number))
        return "no data";
    if (format == ValueFormat::Count)
        return grouped(std::llround(number));
    if (format == ValueFormat::Share)
        return fmt::format("{:.2f}%", 100 * number);
    const double size = std::abs(number);
    return size == 0 || (size >= 0.1 && size < 1e7) ? fmt::format("{:.2f}", number)
                                                    : fmt::format("{:.3g}", number);
}

Table notesTable(std::span<const Finding> notes)
{
    Table table{"Notes", {{"Kind"}, {"Note"}}};
    for (const Finding &note : notes)
        table.rows.push_back(
            {note.severity == Finding::Severity::Warning ? "Warning" : "Note", note.message});
    return table;
}

} // namespace latentlens
