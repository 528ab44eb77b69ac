#include "plugins/stability/samples/FeatureRows.h"

#include "core/base/Text.h"
#include "core/data/OpenDataset.h"
#include "core/data/common/Refusals.h"
#include "core/data/common/TextFile.h"
#include "core/data/tables/LabelTable.h"
#include "core/data/tables/SiblingLabels.h"
#include "core/data/tables/VectorTable.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace latentlens::stability {
namespace fs = std::filesystem;
using data::Column;
using data::ColumnRole;
using data::inputError;
namespace {

/// LightGBM turns the spaces of a name into underscores.
std::string loosely(std::string_view name)
{
    std::string loose = lowerCase(data::composed(trimmed(name)));
    std::ranges::replace(loose, ' ', '_');
    return loose;
}

bool isAmong(std::span<const Column> columns, const Column &column)
{
    return std::ranges::contains(columns, column.index, &Column::index);
}

/// Nothing where the model or the table has no names to go by.
std::vector<Column> columnsByName(const data::TextTable &table, const Ensemble &ensemble)
{
    std::vector<Column> columns;
    if (ensemble.featureNames.empty() || !table.hasHeader())
        return columns;
    std::multimap<std::string, const Column *> exact;
    std::multimap<std::string, const Column *> loose;
    for (const Column &column : table.columns()) {
        exact.emplace(column.name, &column);
        loose.emplace(loosely(column.name), &column);
    }
    for (const std::string &name : ensemble.featureNames) {
        const auto [first, end] =
            exact.contains(name) ? exact.equal_range(name) : loose.equal_range(loosely(name));
        if (std::distance(first, end) != 1)
            throw inputError(
                table.file(),
                fmt::format("It has {} column named {}, which is a feature of the model.",
                            first == end ? "no" : "more than one", data::excerpt(name)),
                "Name the columns as in training. Without a header row, they are taken in order.");
        columns.push_back(*first->second);
    }
    return columns;
}

Column chosenColumn(const data::TextTable &table, const std::string &choice)
{
    const std::vector<Column> &columns = table.columns();
    if (const auto named = std::ranges::find(columns, choice, &Column::name); named != columns.end())
        return *named;
    if (const auto number = parseInteger(choice); number && *number >= 1 && *number <= std::ssize(columns))
        return columns[*number - 1];
    throw inputError(table.file(), fmt::format("It has no column {}.", data::excerpt(choice)),
                     "Give --label-column a name from the header, or a number from 1.");
}

/// Without a name to go by: the one column of text, or a spare column of whole numbers at either end.
std::optional<Column> guessLabelColumn(const data::TextTable &table, std::span<const Column> others,
                                       bool hasSpare)
{
    std::vector<Column> candidates;
    std::vector<Column> numbers;
    for (const Column &column : others) {
        if (column.kind == Column::Kind::Text && column.role == ColumnRole::Unknown)
            candidates.push_back(column);
        else if (column.kind == Column::Kind::Number)
            numbers.push_back(column);
    }
    for (const Column &column : candidates.empty() && hasSpare ? numbers : std::vector<Column>()) {
        if (!column.hasFractions &&
            (column.index == numbers.front().index || column.index == numbers.back().index))
            candidates.push_back(column);
    }
    if (candidates.size() > 1)
        throw inputError(table.file(),
                         fmt::format("It is not clear whether column {} or {} holds the labels.",
                                     candidates[0].title(), candidates[1].title()),
                         "Say which with --label-column.");
    return candidates.empty() ? std::nullopt : std::optional(candidates.front());
}

/// A dump writes "f1" both for the second value of an array and for a column of that name.
void checkNumberedNames(const data::TextTable &table, std::span<const Column> features, int featureOffset)
{
    for (int place = featureOffset; const Column &column : features) {
        const auto number = parseInteger(std::string_view(column.name).substr(column.name.starts_with('f')));
        if (number && *number != place)
            throw inputError(
                table.file(),
                fmt::format("Its column {} would be the dump's feature {}.", column.title(), place),
                "If the model was trained with these names, put them in order, and add --feature-offset 1 if "
                "they "
                "start at 1. If not, remove the header row.");
        ++place;
    }
}

/// The columns of text would otherwise only be missed in the count.
void checkColumnCount(const data::TextTable &table, const Ensemble &ensemble, std::span<const Column> columns,
                      int featureOffset)
{
    const auto text = std::ranges::find(columns, Column::Kind::Text, &Column::kind);
    const auto numbers = std::ranges::count(columns, Column::Kind::Number, &Column::kind);
    if (text != columns.end() && numbers + featureOffset < ensemble.features)
        throw inputError(table.file(),
                         fmt::format("The model takes {}, but column {} holds text.",
                                     counted(ensemble.features, "feature"), text->title()),
                         "Give the numbers that it was trained on, such as 1 and 0 for True and False.");
    checkFeatureCount(table.file(), ensemble, numbers, featureOffset);
}

FeatureRows readTable(const data::TextTable &table, const Ensemble &ensemble, const ColumnSettings &settings,
                      Progress &progress)
{
    FeatureRows rows{.info = {.path = table.file(), .format = "table", .findings = table.findings()}};
    std::vector<Column> features = columnsByName(table, ensemble);
    const bool isByName = !features.empty();
    const bool hasNoLabels = settings.labelColumn == "none";
    std::optional<Column> labels;
    if (!hasNoLabels)
        labels = settings.labelColumn.empty() ? table.columnFor(ColumnRole::Label, "label")
                                              : chosenColumn(table, settings.labelColumn);
    if (labels && isAmong(features, *labels) && !settings.labelColumn.empty())
        throw inputError(table.file(),
                         fmt::format("Its column {} is a feature of the model.", labels->title()),
                         "Give --label-column another, or none.");
    if (labels && isAmong(features, *labels))
        labels.reset();

    std::vector<Column> others = table.columnsWhere([&](const Column &column) {
        return !isAmong(features, column) && (!labels || labels->index != column.index) &&
               column.role != ColumnRole::Prediction;
    });
    const auto spare = [&] {
        const auto numbers = std::ranges::count(others, Column::Kind::Number, &Column::kind);
        return isByName ? numbers : numbers + settings.featureOffset - ensemble.features;
    };
    if (spare() > 0)
        std::erase_if(others, [](const Column &column) { return column.role == ColumnRole::Id; });
    const fs::path sibling =
        labels || hasNoLabels ? fs::path() : data::findSibling(table.file(), data::Role::Labels);
    if (!labels && !hasNoLabels && sibling.empty()) {
        labels = guessLabelColumn(table, others, spare() > 0);
        if (labels) {
            std::erase_if(others, [&](const Column &column) { return column.index == labels->index; });
            rows.info.findings.push_back(
                {Finding::Severity::Note, "label-column",
                 fmt::format("The labels are taken from column {}. --label-column names another, or none.",
                             labels->title())});
        }
    }
    if (!isByName) {
        checkColumnCount(table, ensemble, others, settings.featureOffset);
        std::erase_if(others, [](const Column &column) { return column.kind != Column::Kind::Number; });
        features = std::move(others);
        if (table.hasHeader() && ensemble.isDump)
            checkNumberedNames(table, features, settings.featureOffset);
        if (table.hasHeader())
            rows.info.findings.push_back(
                {Finding::Severity::Note, "column-order",
                 fmt::format(
                     "The model names no features, so they are the columns from {} to {}, in that order.",
                     features.front().title(), features.back().title())});
    }

    const int offset = isByName ? 0 : settings.featureOffset;
    rows.values = withOffset(data::readNumbers(table, features, progress), offset);
    for (int feature = 0; table.hasHeader() && feature < rows.values.cols(); ++feature)
        rows.featureNames.push_back(feature < offset ? "" : features[feature - offset].name);
    if (labels) {
        rows.labels = data::labelCells(table, *labels, progress);
    } else if (!sibling.empty()) {
        rows.labels = data::readSiblingLabels(sibling, rows.values.rows(), rows.info, progress).labels;
    }
    return rows;
}

} // namespace

std::optional<FeatureRows> readFeatureRows(const fs::path &path, const Ensemble &ensemble,
                                           const ColumnSettings &settings, Progress &progress)
{
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored) || !isTextFile(path))
        return std::nullopt;
    std::string text = data::readText(path, progress);
    if (looksLikeLibsvm(text))
        return readLibsvm(path, text, ensemble, settings, progress);
    const data::TextTable table(path, std::move(text));
    if (data::hasFileColumn(table) ||
        !std::ranges::contains(table.columns(), Column::Kind::Number, &Column::kind))
        return std::nullopt;
    return readTable(table, ensemble, settings, progress);
}

void checkFeatureCount(const fs::path &path, const Ensemble &ensemble, std::int64_t columns,
                       int featureOffset)
{
    if (ensemble.hasOnlyNames)
        throw inputError(path, "The dump knows its features only by name, and these samples have no names.",
                         "Give a table whose header names them, or the file from save_model.");
    const std::int64_t missing = ensemble.features - columns - featureOffset;
    if (columns > 0 && (missing == 0 || (missing < 0 && ensemble.isDump)))
        return;
    throw inputError(
        path,
        fmt::format("Its samples have {}, but the model takes {}{}.", counted(columns, "value"),
                    ensemble.isDump ? "at least " : "", grouped(ensemble.features - featureOffset)),
        missing == 1 && featureOffset == 0
            ? "Give the features that it was trained on. If it counts them from 1, add --feature-offset 1."
            : "Give the features that it was trained on, in their order.");
}

RowMatrixD withOffset(RowMatrixD columns, int featureOffset)
{
    if (featureOffset == 0)
        return columns;
    RowMatrixD moved = RowMatrixD::Zero(columns.rows(), columns.cols() + featureOffset);
    const Eigen::Index kept = std::min(moved.cols(), columns.cols());
    moved.rightCols(kept) = columns.rightCols(kept);
    return moved;
}

} // namespace latentlens::stability
