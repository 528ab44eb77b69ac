#include "core/diagnosis/Evidence.h"

#include "core/base/Error.h"
#include "core/data/readers/CasePack.h"

#include <fmt/format.h>

namespace latentlens {

Evidence::Evidence(DiagnosisInputs inputs)
    : DiagnosisInputs(std::move(inputs))
    , silent(progress)
{
}

std::string Evidence::quoted(int classIndex) const
{
    return '"' + study.className(classIndex) + '"';
}

RowList Evidence::rowsOf(int set, int classIndex)
{
    return once(set, [&] { return ClassRows(table(set).labels, study.classCount()); }).of(classIndex);
}

bool Evidence::isCampaign(int set) const
{
    return study.sets[set].format == campaignFormat;
}

bool Evidence::isLabelled(int set) const
{
    return 2 * std::ranges::count(table(set).labels, noClass) < table(set).size();
}

const RowMatrix &Evidence::features(int set)
{
    try {
        if (!m_features)
            m_features = loadFeatures();
    } catch (const Error &error) {
        progress.checkpoint();
        m_featureFailure = error.cause();
        m_features.emplace();
        for (const auto &own : study.tables)
            m_features->push_back(own->vectors);
    }
    return once(set, [&] { return atUnitLength((*m_features)[set]); });
}

const Neighbours &Evidence::nearestTraining(int set)
{
    return once(set, [&] {
        const NeighbourIndex index(features(0), {}, engine, silent);
        return index.search(features(set), {neighbourCount}, progress);
    });
}

RowMatrix atUnitLength(RowMatrix features)
{
    // In a few dimensions, the length is much of what a vector says.
    constexpr int fewestDimensions = 8;
    for (Eigen::Index row = 0; row < features.rows() && features.cols() >= fewestDimensions; ++row)
        features.row(row).stableNormalize();
    return features;
}

std::string percent(double share)
{
    const bool isNearEnd = (share > 0 && share < 0.03) || (share > 0.97 && share < 1);
    return fmt::format("{:.{}f}%", 100 * share, isNearEnd ? 1 : 0);
}

} // namespace latentlens
