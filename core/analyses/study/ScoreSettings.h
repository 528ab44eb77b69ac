#pragma once

#include "core/analyses/Parameter.h"
#include "core/metrics/Dispersion.h"
#include "core/metrics/NeuronCoverage.h"
#include "core/metrics/Prioritisation.h"
#include "core/metrics/Surprise.h"
#include "core/store/Study.h"

namespace latentlens {

struct ScoreSettings
{
    CentroidRule centroids = CentroidRule::AllSamples;
    std::uint64_t seed = 0;
    SurpriseBuckets buckets;
    CoverageOptions coverage;
};

/// A score with one value for each sample.
struct SampleScore
{
    const char *name;
    const char *title;
    const char *meaning;
    TestFirst first;
    bool isCostly;          ///< Computed on request and kept in the project. The others are always there.
    bool usesLabel = false; ///< It is not known before labelling, and so orders no tests.
};

std::span<const SampleScore> sampleScores();
const SampleScore &sampleScore(std::string_view name);
/// In the order of CoverageCriterion.
inline constexpr std::array coverageNames{"nc", "kmnc", "nbc", "snac", "tknc"};

/// --metrics, and the settings of the scores.
Parameters scoreParameters();
ScoreSettings scoreSettings(const Arguments &arguments);

/// The settings that were used last on a project, which the window and the other verbs follow.
Arguments storedScoreArguments(const Study &study);
void storeScoreArguments(const Arguments &arguments, std::map<std::string, std::string> &settings);

} // namespace latentlens
