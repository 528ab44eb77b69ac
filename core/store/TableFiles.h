#pragma once

#include "core/table/SampleTable.h"

#include <filesystem>

namespace latentlens {

/// A SampleTable as .npy files in a run's folder. docs/project-format.md describes them. It leaves out the
/// ids and the features.
void writeTable(const std::filesystem::path &folder, const SampleTable &table);

/// Refuses files that do not agree with each other or with the class count.
SampleTable readTable(const std::filesystem::path &folder, int classCount);

/// What a table gains in a run of its own, so that its key stays: columns, ids, logits or features.
void writeAdditions(const std::filesystem::path &folder, const SampleTable &additions);
void readAdditions(const std::filesystem::path &folder, SampleTable &table, int classCount);

} // namespace latentlens
