#pragma once

#include "core/diagnosis/Diagnosis.h"
#include "core/table/SampleTable.h"

namespace latentlens {

/// One set other than training, with all that a detector may go by.
struct ExaminedSet
{
    const SampleTable &table;
    const SampleTable &training;
    std::span<const SampleColumn> scores;
    std::span<const std::string> classNames;
    const Diagnosis &diagnosis;
    Progress &progress;

    /// One problem for each class that has some of the rows, in their order. The clause ends the sentence
    /// "3 samples of shirt ...", for one and for several.
    std::vector<Problem> byClass(std::span<const int> rows, std::string_view one,
                                 std::string_view several) const;
};

/// A kind of problem. Detectors.cpp lists them. Each gets its place in the JSON, the report and the window,
/// the rule max-CODE, and export --suspects CODE.
struct Detector
{
    const char *code;
    const char *title;
    const char *meaning;
    std::vector<Problem> (*detect)(const ExaminedSet &set);
    /// Why it cannot look at this set, as for want of a column, or nothing.
    std::string (*obstacle)(const ExaminedSet &set) = nullptr;
};

std::span<const Detector> detectors();

/// In the order of detectors().
std::vector<Detection> detectProblems(const ExaminedSet &set);

} // namespace latentlens
