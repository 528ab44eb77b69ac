#include "core/study/StudyColumns.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

bool isOurName(std::string_view name)
{
    return findSampleScore(name) ||
           std::ranges::contains(std::array{"set", "sample", "label", "prediction", "tags"}, name);
}

} // namespace

std::vector<SampleColumn> studyColumns(const LoadedStudy &study, const StudyScores &scores)
{
    std::vector<std::vector<SampleColumn>> ofSets(study.setCount());
    std::vector<ColumnsPart> parts;
    for (int set = 0; set < study.setCount(); ++set) {
        const SampleTable &table = *study.tables[set];
        std::vector<SampleColumn> &columns = ofSets[set] = scores.sets[set].columns;
        columns.push_back({"label", {}, study.classNames, table.labels, true});
        columns.push_back({"prediction", {}, study.classNames, table.predictions, true});
        columns.back().codes.resize(table.size(), SampleColumn::gap);
        for (const SampleColumn &own : table.columns)
            columns.emplace_back(own).name += isOurName(own.name) ? " (table)" : "";
        parts.push_back({columns, table.size()});
    }
    std::vector<SampleColumn> columns = stackColumns(parts);
    std::ranges::stable_sort(columns, {}, [](const SampleColumn &column) {
        const SampleScore *score = findSampleScore(column.name);
        return score ? score - sampleScores().data() : isMetadata(column) ? std::ssize(sampleScores()) : -1;
    });
    return columns;
}

bool isMetadata(const SampleColumn &column)
{
    return !isOurName(column.name);
}

const SampleColumn &columnNamed(std::span<const SampleColumn> columns, const std::string &name)
{
    if (const SampleColumn *column = findColumn(columns, name))
        return *column;
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), &SampleColumn::name);
    throw Error(Error::Kind::Usage, {}, fmt::format("There is no column named \"{}\".", name),
                fmt::format("Choose one of {}.", join(names, ", ")));
}

std::vector<int> firstPlaces(const LoadedStudy &study)
{
    std::vector<int> places{0};
    for (const auto &table : study.tables)
        places.push_back(places.back() + table->size());
    return places;
}

StudyGroups groupStudy(const LoadedStudy &study, const StudyScores &scores, const SampleColumn &column)
{
    struct Sums
    {
        std::int64_t count = 0;
        double judged = 0;
        double right = 0;
        double measured = 0;
        double distance = 0;
    };
    StudyGroups result{groupsOf(column)};
    auto code = result.groups.codes.begin();
    for (int set = 0; set < study.setCount(); ++set) {
        const SampleTable &table = *study.tables[set];
        const std::span distances = scores.sets[set].values("distance");
        std::vector<Sums> groups(result.groups.values.size());
        for (int row = 0; row < table.size(); ++row) {
            Sums &sums = groups[*code++];
            const bool isJudged = table.labels[row] != noClass && table.prediction(row) != noClass;
            ++sums.count;
            sums.judged += isJudged;
            sums.right += isJudged && !table.isMisclassified(row);
            sums.measured += !std::isnan(distances[row]);
            sums.distance += std::isnan(distances[row]) ? 0 : distances[row];
        }
        std::vector<GroupFigures> &figures = result.sets.emplace_back();
        for (const Sums &sums : groups)
            figures.push_back({sums.count, sums.right / sums.judged, sums.distance / sums.measured});
    }
    return result;
}

} // namespace latentlens
