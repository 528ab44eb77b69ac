#pragma once

#include "core/study/Scores.h"

// The columns from which the views, filters, colours and exports follow. Each runs over all sets, one after
// another.
namespace latentlens {

/// The label, the prediction, the scores that have been computed, and then the tables' own columns.
std::vector<SampleColumn> studyColumns(const LoadedStudy &study, const StudyScores &scores);

/// Whether it is one of the tables' own.
bool isMetadata(const SampleColumn &column);

/// The names of the tables' own columns, each once.
std::vector<std::string> metadataNames(const LoadedStudy &study);

/// Refuses an unknown name, and lists the known ones.
const SampleColumn &columnNamed(std::span<const SampleColumn> columns, const std::string &name);

/// Each set's first place in such a column, and then the size of all.
std::vector<int> firstPlaces(const LoadedStudy &study);

struct GroupFigures
{
    std::int64_t count = 0;
    double accuracy = undefined;
    double distance = undefined; ///< The mean, each to the centroid of its own class.
    double overlap = undefined;
    ShareInterval accuracyInterval;
};

struct StudyGroups
{
    SampleColumn groups;                         ///< As groupsOf() makes them.
    std::vector<std::vector<GroupFigures>> sets; ///< By set, and then by group.
};

StudyGroups groupStudy(const LoadedStudy &study, const StudyScores &scores, const SampleColumn &column);

} // namespace latentlens
