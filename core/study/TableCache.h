#pragma once

#include "core/extraction/Extraction.h"
#include "core/store/Project.h"

// How an import finds and keeps what it extracts.
namespace latentlens {

/// The tables of the project's newest extractions that differ from that run only in their data, with their
/// features. An image that they hold need not run again.
std::vector<SampleTable> earlierTables(Project &project, const Run &run);

/// Stores the table and its features, and gives it back mapped from there.
SampleTable storeTable(Project &project, const Run &run, SampleTable table, int classCount);

/// Adds the source's further columns to a stored table, and stores them. Returns their run's key, which is
/// empty if there are none.
std::string storeSourceColumns(Project &project, const std::string &tableKey, SampleTable &table,
                               const MappedSet &set, int classCount);

} // namespace latentlens
