#pragma once

#include "core/analyses/Result.h"
#include "plugins/stability/Examination.h"

namespace latentlens::stability {

/// The shares and their charts, also for a run that is under way.
Result figuresOf(const Examination &examination, std::span<const Record> records);

/// The first counterexamples: as pictures, or for tabular data as a table.
void addCounterexamples(const Examination &examination, Result &result);

/// The original in grey, with brighter pixels in orange and darker ones in blue.
cv::Mat highlightChanges(const Canvas &canvas, std::span<const double> original,
                         std::span<const double> changed);

std::string jsonOf(const Examination &examination, std::span<const Finding> findings, double seconds);

/// Makes the folder of --out, and refuses before the work if its files cannot be written.
void prepareFolder(const Settings &settings);
void writeFiles(const Examination &examination, Progress &progress);

} // namespace latentlens::stability
