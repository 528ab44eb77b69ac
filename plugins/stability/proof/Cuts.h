#pragma once

#include "plugins/stability/model/Ensemble.h"
#include "plugins/stability/proof/Cells.h"

#include <algorithm>

namespace latentlens::stability {

/// An ensemble's thresholds, in order. They cut each feature's axis into cells, within which the ensemble
/// cannot tell values apart. Cut k lies between the cells k and k + 1. Features that it tests have an axis.
class Cuts
{
public:
    struct Axis
    {
        int feature = 0;
        std::vector<double> thresholds;
        int missingCell = -1; ///< Holds the number that stands for missing, if any does, and no other.

        /// NaN for a value that is missing and stays so.
        Cells cellsOf(double lower, double upper) const;
        int cellOf(double value) const
        {
            return int(std::ranges::lower_bound(thresholds, value) - thresholds.begin());
        }
    };

    /// A tree's node, by axis and cut. A leaf has values instead.
    struct Node
    {
        Split split;
        int left = 0;
        int right = 0;
        const double *values = nullptr;
    };

    /// The ensemble must outlive it.
    explicit Cuts(const Ensemble &ensemble);

    const Ensemble &ensemble() const { return m_ensemble; }
    const std::vector<Axis> &axes() const { return m_axes; }
    const std::vector<Node> &nodes(int tree) const { return m_nodes[tree]; }
    /// How far the order of adding can move a difference of two scores. 0 where all sums are exact.
    double roundingSlack() const { return m_slack; }

private:
    const Ensemble &m_ensemble;
    std::vector<Axis> m_axes;
    std::vector<std::vector<Node>> m_nodes;
    double m_slack = 0;
};

} // namespace latentlens::stability
