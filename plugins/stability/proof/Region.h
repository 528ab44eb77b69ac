#pragma once

#include "plugins/stability/proof/Box.h"
#include "plugins/stability/proof/Cuts.h"
#include "plugins/stability/proof/Warp.h"

namespace latentlens::stability {

/// Makes the box of values that a perturbation can give each feature of a sample.
class Region
{
public:
    enum class Original { Included, LeftOut };

    Region(const Canvas &canvas, const Perturbation &perturbation, Original original = Original::Included);

    Box box(std::span<const double> sample) const;
    /// A box that the ensemble cannot tell from that one. It is far quicker to make, since a bound is
    /// followed only while it may yet cross a threshold, and not at all for a feature that no tree tests.
    Box box(std::span<const double> sample, const Cuts &cuts) const;

private:
    class PixelSearch;

    Interval rangeOf(std::span<const double> sample, int feature, const Cuts::Axis *axis) const;

    Canvas m_canvas;
    Perturbation m_perturbation;
    Original m_original;
    std::vector<Warp> m_steps; ///< Along the range of the amount.
    int m_downSteps;
};

} // namespace latentlens::stability
