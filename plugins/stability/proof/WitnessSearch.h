#pragma once

#include "plugins/stability/proof/Region.h"
#include "plugins/stability/proof/Verifier.h"

#include <set>

namespace latentlens::stability {

/// A box also holds images that no transformation gives. What is known of the real ones?
enum class Reality {
    Unsettled, ///< None was found that changes the answer.
    Realised,  ///< One changes it.
    Cleared,   ///< It is proved that none does.
};

struct Witness
{
    Reality reality = Reality::Unsettled;
    Pose pose;
};

/// Looks for a real transformation that changes an image's answer. It tries a grid of poses, the mildest
/// first. Then it halves the range, again and again, and drops each part whose own, tighter box is stable.
class WitnessSearch
{
public:
    WitnessSearch(const Cuts &cuts, const Canvas &canvas, const Perturbation &perturbation, int mostParts);

    Witness run(std::span<const double> image, int keptClass, Verifier &verifier, double seconds,
                Progress &progress) const;

private:
    bool changesAnswer(const Warp &warp, std::span<const double> image, int keptClass) const;
    std::pair<Perturbation, Perturbation> halvesOf(const Perturbation &part) const;

    const Cuts &m_cuts;
    Canvas m_canvas;
    Perturbation m_perturbation;
    int m_mostParts;
    std::vector<Warp> m_grid;
    std::set<double> m_levelCuts; ///< The thresholds, in grey levels.
};

} // namespace latentlens::stability
