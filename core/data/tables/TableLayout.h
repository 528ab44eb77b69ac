#pragma once

#include "core/data/tables/Columns.h"

#include <cstdint>
#include <vector>

namespace latentlens::data {

struct TableLayout
{
    std::vector<std::string> header; ///< As written, or empty if there is none.
    std::vector<Column> columns;     ///< Empty if the text has no rows.
    std::int64_t firstLine = 1;      ///< Of the data.
    std::vector<std::int64_t> titleLines;
};

/// Tells titles, header and data apart by how the first rows differ from those below them.
TableLayout findLayout(std::string_view text, char delimiter);
/// For a text whose first line is known to be the header.
TableLayout layoutUnderHeader(std::string_view text, char delimiter);

} // namespace latentlens::data
