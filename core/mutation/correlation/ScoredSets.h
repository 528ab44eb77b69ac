#pragma once

#include "core/store/LoadedStudy.h"

namespace latentlens {

/// One of a study's sets, or a choice of samples from them. A choice needs no further run of any model.
struct ScoredSet
{
    enum class Kind { Training, Project, PaperMix, ByMixing, BySeverity, ByDistance };

    std::string name;
    Kind kind = Kind::Project;
    std::vector<int> sources; ///< The study's sets that it draws from.
    std::vector<SampleRef> samples;

    bool isGraded() const { return kind > Kind::PaperMix; }
    bool operator==(const ScoredSet &) const = default;
};

/// For people: "By severity".
std::string titleOf(ScoredSet::Kind kind);

/// The training set, the chosen sets, and then the mixed and graded sets that these allow. The distances are
/// the original's to its centroids, for each of the study's sets.
std::vector<ScoredSet> scoredSets(const Project &project, const LoadedStudy &study,
                                  std::span<const int> chosen, std::span<const std::vector<float>> distances,
                                  std::uint64_t seed);

} // namespace latentlens
