#include "core/base/Registry.h"
#include "core/study/scores/SampleScore.h"

#include <algorithm>
#include <stdexcept>

namespace latentlens {

std::span<const SampleScore> sampleScores()
{
    // clang-format off
    static const std::vector all{
        LATENTLENS_ENTRY(SampleScore, distanceScore),
        LATENTLENS_ENTRY(SampleScore, overlapScore),
        LATENTLENS_ENTRY(SampleScore, giniScore),
        LATENTLENS_ENTRY(SampleScore, marginScore),
        LATENTLENS_ENTRY(SampleScore, dsaScore),
        LATENTLENS_ENTRY(SampleScore, lsaScore),
        LATENTLENS_ENTRY(SampleScore, mdsaScore),
    };
    // clang-format on
    return all;
}

const SampleScore *findSampleScore(std::string_view name)
{
    const auto found = std::ranges::find(sampleScores(), name, &SampleScore::name);
    return found == sampleScores().end() ? nullptr : &*found;
}

const SampleScore &sampleScore(std::string_view name)
{
    if (const SampleScore *score = findSampleScore(name))
        return *score;
    throw std::logic_error("There is no score " + std::string(name) + ".");
}

} // namespace latentlens
