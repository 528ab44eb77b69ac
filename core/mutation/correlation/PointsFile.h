#pragma once

#include "core/analyses/Analysis.h"
#include "core/mutation/correlation/StudyPoints.h"

namespace latentlens {

/// A table with the columns split, ms and one for each score. Only the rows that meet each condition,
/// COLUMN=VALUE, are read. What the user should know about the reading goes to the context.
StudyPoints readPoints(const std::filesystem::path &file, std::span<const std::string> conditions,
                       Context &context);

/// As readPoints() takes them.
void writePoints(const std::filesystem::path &file, const StudyPoints &points);

} // namespace latentlens
