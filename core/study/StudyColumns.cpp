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

std::vector<std::string> metadataNames(const LoadedStudy &study)
{
    std::vector<std::string> names;
    for (const auto &table : study.tables) {
        for (const SampleColumn &column : table->columns) {
            if (!std::ranges::contains(names, column.name))
                names.push_back(column.name);
        }
    }
    return names;
}

const SampleColumn &columnNamed(std::span<const SampleColumn> columns, const std::string &name)
{
    if (const SampleColumn *column = findColumn(columns, name))
        return *column;
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), &SampleColumn::name);
    throw Error(
        Error::Kind::Usage, {}, fmt::format("There is no column named \"{}\".", name),
        fmt::format("Choose one of {}. If a set's table has that column, give the set to analyze again.",
                    join(names, ", ")));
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
        std::int64_t judged = 0;
        std::int64_t right = 0;
        std::array<double, 2> measured{};
        std::array<double, 2> totals{};
    };
    StudyGroups result{groupsOf(column)};
    auto code = result.groups.codes.begin();
    for (int set = 0; set < study.setCount(); ++set) {
        const SampleTable &table = *study.tables[set];
        const std::array values{scores.sets[set].values("distance"), scores.sets[set].values("overlap")};
        std::vector<Sums> groups(result.groups.values.size());
        for (int row = 0; row < table.size(); ++row) {
            Sums &sums = groups[*code++];
            const bool isJudged = table.labels[row] != noClass && table.prediction(row) != noClass;
            ++sums.count;
            sums.judged += isJudged;
            sums.right += isJudged && !table.isMisclassified(row);
            for (std::size_t score = 0; score < values.size(); ++score) {
                const float value = values[score][row];
                sums.measured[score] += !std::isnan(value);
                sums.totals[score] += std::isnan(value) ? 0 : value;
            }
        }
        std::vector<GroupFigures> &figures = result.sets.emplace_back();
        for (const Sums &sums : groups)
            figures.push_back({sums.count, double(sums.right) / double(sums.judged),
                               sums.totals[0] / sums.measured[0], sums.totals[1] / sums.measured[1],
                               wilsonInterval(sums.right, sums.judged)});
    }
    return result;
}

} // namespace latentlens
