#include "core/data/tables/SplitColumn.h"

#include "core/base/Text.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::data {
namespace {

using Words = std::set<std::string, std::less<>>;

/// A column such as is_train says yes or no.
std::string setOfAnswer(const Column &column, std::string_view cell)
{
    const bool asksForTraining = splitIn(column.name) == Split::Train;
    if (cellNumber(cell) == 1 || isOneOf(lowerCase(cell), "true yes t y"))
        return asksForTraining ? "train" : "test";
    if (cellNumber(cell) == 0 || isOneOf(lowerCase(cell), "false no f n"))
        return asksForTraining ? "test" : "train";
    return "unassigned";
}

SplitColumn readSplitColumn(const Table &table, const Column &column, Progress &progress)
{
    Words words;
    table.forEachRow(progress, [&](const Row &row) { words.emplace(row[column.index]); });
    SplitColumn found{column.index, setsOfWords(words)};
    for (auto &[cell, set] : found.setOfCell) {
        if (column.role == ColumnRole::Split && splitIn(column.name))
            set = setOfAnswer(column, cell);
        else if (isMissingMark(cell))
            set = "unassigned";
    }
    return found;
}

} // namespace

bool maySplitRows(const Column &column)
{
    return column.role == ColumnRole::Split || (column.role == ColumnRole::Unknown && column.namesSplit);
}

std::optional<SplitColumn> findSplitColumn(const Table &table, Progress &progress)
{
    std::optional<SplitColumn> best;
    std::int64_t bestEvidence = 0;
    for (const Column &column : table.columnsWhere(maySplitRows)) {
        SplitColumn found = readSplitColumn(table, column, progress);
        const std::int64_t known = std::ranges::count_if(found.sets(), [](const std::string &name) {
            return splitOfFolder(name) || !heldOutWordIn(name).empty();
        });
        // "usage" and "dataset" also name what is no split, and "train" is also a class.
        const int doubt = column.role != ColumnRole::Split                   ? 2
                          : isOneOf(lowerCase(column.name), "usage dataset") ? 1
                                                                             : 0;
        if (const std::int64_t evidence = known < doubt ? 0 : 3 * known + 3 - doubt;
            evidence > bestEvidence) {
            best = std::move(found);
            bestEvidence = evidence;
        }
    }
    return best;
}

void chooseSet(Table &table, const std::string &name, Progress &progress)
{
    std::optional<SplitColumn> column = findSplitColumn(table, progress);
    std::vector<std::string> sets = column ? column->sets() : std::vector<std::string>();
    if (name.empty() && sets.size() > 1) {
        for (std::string &set : sets)
            set = table.file() / set;
        const Error several = severalSetsError(table.file(), sets);
        throw inputError(table.file(), several.cause(),
                         fmt::format("{} To read all rows as one set, remove column {}.", several.remedy(),
                                     table.columns()[column->index].title()));
    }
    if (!name.empty() && !std::ranges::contains(sets, name))
        throw inputError(table.file(), fmt::format("It holds no set named {}.", excerpt(name)),
                         "Give the path of the table alone, to see which it holds.");
    if (column)
        table.keepOnly(std::move(*column), name);
}

} // namespace latentlens::data
