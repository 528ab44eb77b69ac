#pragma once

#include "plugins/history/study/Timeline.h"

#include <optional>

namespace latentlens::history {

/// Some lineages, followed from a version in which they all exist. The curves start at that version.
struct Suite
{
    int start = 0;
    std::vector<int> members;
    std::vector<double> standing;
    std::vector<double> score;           ///< Killed, of all its members.
    std::vector<double> scoreOfStanding; ///< Killed, of those that still stand and are usable.

    double meanStanding() const;
    /// The mean squared difference of the later scores from the first.
    double drift() const;
    /// The steps until under 90% stand. If that never happens, it is the least that it could be.
    int relevanceTime() const;
    bool isCensored() const { return relevanceTime() == std::ssize(standing); }
};

Suite followSuite(const Timeline &timeline, int start, std::vector<int> members);

enum class Population { All, Usable };
Suite wholeSuite(const Timeline &timeline, int start, Population population);

struct Sampling
{
    double leastShare = 0.1;
    double mostShare = 0.3;
    int repetitions = 100;
    std::uint64_t seed = 0;
};

/// Random suites of a version's subsuming classes or, without a full kill matrix, of its usable mutants.
struct Draws
{
    int pool = 0;
    std::vector<Suite> suites; ///< From the highest mean standing ratio to the lowest.

    const Suite &optimal() const { return suites.front(); }
    const Suite &typical() const { return suites[suites.size() / 2]; }
    const Suite &worst() const { return suites.back(); }
    /// A suite's relevance time over the draws' median. NaN if that median is censored.
    double relevanceRatio(const Suite &suite) const;
};

struct SuiteChoice
{
    Draws draws;
    Suite chosen;
};

/// Draws, beside the longest-lived suite of the typical draw's size. Nothing if there is nothing to draw.
std::optional<SuiteChoice> selectInHindsight(const Timeline &timeline, int start, const Sampling &sampling,
                                             Progress &progress);

/// The oldest mutants of a version, chosen with no look at later ones, beside draws of the same size.
std::optional<SuiteChoice> selectLasting(const Timeline &timeline, int version, double share,
                                         Sampling sampling, Progress &progress);

} // namespace latentlens::history
