#pragma once

#include "core/analyses/Result.h"
#include "plugins/history/study/Suites.h"

#include <array>

namespace latentlens::history {

/// What one report shows, and what changed since the one before.
struct VersionSummary
{
    int mutants = 0;
    int usable = 0;
    int killed = 0;
    int timedOut = 0;
    int born = 0;
    std::array<int, fateCount> fates{}; ///< Of the mutants of the version before.
    double subsumingClasses = 0;        ///< NaN without a full kill matrix, like the next two.
    double subsumingMutants = 0;
    double retention = 0;

    double score() const { return double(killed + timedOut) / usable; }
};

/// All that the verb computes.
struct Outcomes
{
    Timeline timeline; ///< Without the mutants that the tool has withdrawn.
    Suite all;
    Suite usable;
    std::optional<SuiteChoice> hindsight;
    std::optional<SuiteChoice> lasting;
    std::vector<VersionSummary> summaries;
    std::vector<FileHistory> files;
    std::vector<Finding> findings;

    bool isOfNetworks() const { return timeline.versions.front().format == Version::Format::Network; }
    /// The last version's usable mutants that are younger than the lasting suite.
    int newOutsideSuite() const;
    /// The last project's mutants without those that another subsumes, named as mutate takes them.
    std::vector<std::string> nextSweep() const;
};

std::vector<VersionSummary> summarise(const Timeline &timeline);

std::string jsonOf(const Outcomes &outcomes, double seconds);
std::vector<Scalar> scalarsOf(const Outcomes &outcomes);
std::vector<Plot> plotsOf(const Outcomes &outcomes);
std::vector<Table> tablesOf(const Outcomes &outcomes);

/// Each at its last known place.
void writeLineages(const std::filesystem::path &file, const Timeline &timeline,
                   std::span<const int> lineages);

} // namespace latentlens::history
