#pragma once

#include "core/analyses/Result.h"
#include "core/mutation/correlation/CorrelationStudy.h"

namespace latentlens {

enum class ColourPointsBy { Set, Fault };

/// Some of a study's points with one colour.
struct PointGroup
{
    std::string name;
    int colour = 0;
    std::vector<int> points; ///< Among StudyPoints::points.
};

std::vector<PointGroup> groupPoints(const CorrelationStudy &study, ColourPointsBy colourBy);

/// One series for each group, and then the fitted lines: the pooled one, and by set one for each set.
Plot scatterPlot(const CorrelationStudy &study, int score, std::span<const PointGroup> groups,
                 ColourPointsBy colourBy);

/// One row for each of the study's mutants. The set is among StudyPoints::sets.
Plot heatMapPlot(const CorrelationStudy &study, int set);

/// The mean mutation score against the original's LSCD, and against its accuracy.
std::vector<Plot> dataSetPlots(const DataSetView &view);

} // namespace latentlens
