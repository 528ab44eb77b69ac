#pragma once

#include "core/data/RegressionSet.h"
#include "core/data/tables/TextTable.h"

namespace latentlens::data {

enum class LogFormat { Simulator, Challenge, List };

/// Where a table keeps its images and the number for each.
struct TargetColumns
{
    LogFormat format = LogFormat::List;
    std::vector<Column> files; ///< Likeliest first, and never empty.
    Column target;
    std::optional<std::size_t> camera; ///< A column that may tell the side cameras from the centre one.
};

/// Refuses a table in which they are not clear.
TargetColumns findTargetColumns(const TextTable &table);

std::string_view formatName(LogFormat format);
AngleUnit likelyUnit(const TargetColumns &columns, std::span<const double> targets);

} // namespace latentlens::data
