#include "plugins/steering/Parts.h"

#include "core/base/Json.h"
#include "plugins/steering/Report.h"

namespace latentlens::steering {

Parts::Parts(Result whole)
    : m_whole(std::move(whole))
{
    try {
        const Json json = Json::parse(m_whole.json);
        for (const Json &size : json.at("sizes")) {
            m_titles.push_back(sizeTitle(std::max(1, size.at("size").get<int>())));
            std::vector<std::string> &groups = m_groupsOfPictures.emplace_back();
            for (const Json &row : size.at("worst"))
                groups.push_back(row.at("group"));
        }
        m_isSaturated = json.at("saturated");
        if (const Json &suggested = json.at("suggested_threshold");
            !suggested.is_null() && suggested != json.at("threshold"))
            m_betterThreshold = suggested.get<double>();
    } catch (const Json::exception &) {
        m_titles.clear();
    }
    // A kept result of another shape is shown whole.
    const std::size_t sizes = m_titles.size();
    if (sizes == 0 || m_whole.plots.size() != PlotsPerComparison * sizes + 1 ||
        m_whole.tables.size() != sizes + 2 || m_whole.imageSets.size() != sizes)
        m_titles.clear();
    else
        m_titles.emplace_back("Threshold sweep");
}

Result Parts::view(int index, const std::string &group) const
{
    Result part = figuresOf(index, group);
    part.notes = m_whole.notes;
    return part;
}

Result Parts::figuresOf(int index, const std::string &group) const
{
    if (index < 0 || index > sweepView())
        return m_whole;
    if (index == sweepView())
        return {
            .scalars = m_whole.scalars, .tables = {m_whole.tables.back()}, .plots = {m_whole.plots.back()}};

    const auto plots = m_whole.plots.begin() + std::ptrdiff_t(index) * PlotsPerComparison;
    Result part{.scalars = m_whole.scalars,
                .tables = {m_whole.tables[index], m_whole.tables[m_whole.tables.size() - 2]},
                .plots = std::vector(plots, plots + PlotsPerComparison),
                .imageSets = {{group.empty() ? "Worst frames" : "Worst frames: " + group}}};
    part.tables.front().title = "Ranking";
    const std::vector<ImageSet::Entry> &entries = m_whole.imageSets[index].entries;
    for (std::size_t entry = 0; entry < std::min(entries.size(), m_groupsOfPictures[index].size()); ++entry) {
        if (group.empty() || m_groupsOfPictures[index][entry] == group)
            part.imageSets.front().entries.push_back(entries[entry]);
    }

    std::vector<Plot::Series> &series = part.plots[Scatter].series;
    const std::vector<std::vector<Value>> &ranking = part.tables.front().rows;
    for (std::size_t rank = 0; rank < ranking.size() && 2 * rank + 2 < series.size(); ++rank) {
        if (!ranking[rank].empty() && ranking[rank].front() == Value(group)) {
            series = {series[2 * rank], series[2 * rank + 1], series.back()};
            series.front().name = group;
            break;
        }
    }
    return part;
}

} // namespace latentlens::steering
