#include "core/data/tables/LabelTable.h"

#include "core/base/Text.h"
#include "core/data/common/Labels.h"
#include "core/data/common/Names.h"
#include "core/data/common/Refusals.h"
#include "core/data/common/TextFile.h"
#include "core/data/images/FileImages.h"
#include "core/data/tables/Metadata.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::data {
namespace {

using Kind = Column::Kind;

bool namesFiles(const Column &column)
{
    return column.kind == Kind::File || (column.role == ColumnRole::File && column.kind != Kind::Blank);
}

/// Likeliest first. Names without an extension look like any other text or number.
std::vector<Column> fileColumns(const TextTable &table)
{
    std::vector<Column> columns = table.columnsWhere(namesFiles);
    if (columns.empty())
        columns = table.columnsWhere([&](const Column &column) {
            const bool rowNumber =
                table.hasHeader() && column.countsRows && !lowerCase(column.name).ends_with("id");
            return column.kind != Kind::Blank && !column.hasFractions && !rowNumber && column.index < 3 &&
                   (column.role == ColumnRole::Id || column.role == ColumnRole::Unknown);
        });
    std::ranges::stable_sort(columns, {}, [](const Column &column) {
        return std::tuple(column.role != ColumnRole::File, column.role != ColumnRole::Id,
                          column.kind == Kind::Number);
    });
    return columns;
}

/// The columns that could hold the labels, where none is named so.
std::vector<Column> otherColumns(const TextTable &table, const Column &files)
{
    std::vector<Column> others = table.columnsWhere([&](const Column &column) {
        return column.index != files.index && column.role == ColumnRole::Unknown &&
               column.kind != Kind::Blank && column.kind != Kind::File;
    });
    if (others.size() > 1 && others.front().countsRows)
        others.erase(others.begin());
    if (table.hasHeader())
        return others;
    // GTSRB's order: file, width, height, four sides of a region, class.
    const auto isText = [](const Column &column) { return column.kind == Kind::Text; };
    const auto texts = std::ranges::count_if(others, isText);
    if (others.size() == 7 && texts == 0 && files.index == 0)
        return {others.back()};
    if (others.size() == 5 && texts == 1)
        return {*std::ranges::find_if(others, isText)};
    return others;
}

/// One column a class, as ISIC and Roboflow write them. Nothing unless all the cells are 0 or 1.
std::optional<std::vector<std::string>> oneHotLabels(const TextTable &table, std::span<const Column> classes,
                                                     Progress &progress)
{
    std::vector<std::string> labels;
    std::int64_t firstDouble = 0;
    bool binary = table.hasHeader();
    table.forEachRow(progress, [&](const Row &row) {
        std::string &label = labels.emplace_back();
        for (const Column &column : classes) {
            const double value = cellNumber(row[column.index]).value_or(-1);
            binary = binary && (value == 0 || value == 1);
            firstDouble = firstDouble == 0 && value == 1 && !label.empty() ? row.line : firstDouble;
            label = value == 1 ? column.name : label;
        }
    });
    if (binary && firstDouble > 0)
        throw multiLabelError(table.file(), table.placeOf(firstDouble));
    return binary ? std::optional(std::move(labels)) : std::nullopt;
}

/// The first of the used columns names the files. Those of the labels join them.
std::vector<std::string> readLabels(const TextTable &table, std::vector<Column> &used, ListedImages &images,
                                    Progress &progress)
{
    std::optional<Column> column = table.columnFor(ColumnRole::Label, "label");
    const bool plain = column && table.columnsWhere([](const Column &each) {
                                          return each.role == ColumnRole::Label;
                                      }).size() == 1;
    const std::vector<Column> others = otherColumns(table, used.front());
    const auto soundsLikeLabels = [](const Column &other) {
        return isOneOf(lowerCase(other.name), "choice choices tag tags dx diagnosis species breed");
    };
    if (!column && (others.size() == 1 || std::ranges::count_if(others, soundsLikeLabels) == 1)) {
        column = others.size() == 1 ? others.front() : *std::ranges::find_if(others, soundsLikeLabels);
        images.areLabelsGuessed = table.hasHeader();
    } else if (!column && !others.empty()) {
        if (std::optional<std::vector<std::string>> labels = oneHotLabels(table, others, progress)) {
            used.append_range(others);
            for (const Column &each : others)
                images.listedClasses.push_back(composed(each.name));
            return std::move(*labels);
        }
        throw inputError(table.file(),
                         fmt::format("It is not clear whether column {} or {} holds the labels.",
                                     others[0].title(), others[1].title()),
                         "Name the right column \"label\" in a header row.");
    }
    if (!column)
        return {};
    if (!plain && table.columns().size() > 2)
        images.findings.push_back({Finding::Severity::Note, "label-column",
                                   fmt::format("The labels are taken from column {}.", column->title())});
    used.push_back(*column);
    return labelCells(table, *column, progress);
}

/// Only the model's classes can show that such a mark is a class's name.
void noteMissingMarks(const TextTable &table, const Column &column, ListedImages &images, Progress &progress)
{
    if (!std::ranges::contains(images.labels, std::string()))
        return;
    const std::vector cells = table.cellsOf(column, progress);
    for (int sample = 0; const int row : images.rows) {
        if (images.labels[sample].empty() && !cells[row].empty())
            images.missingMarks.emplace_back(sample, cells[row]);
        ++sample;
    }
}

} // namespace

void addRows(const TextTable &table, ImageLocator &locator, std::span<const ImageLocator::Entry> entries,
             std::span<const std::int64_t> lines, ListedImages &images, Progress &progress)
{
    std::unordered_map<std::string, std::size_t> rowOfKey(entries.size());
    std::int64_t repeats = 0;
    for (std::size_t row = 0; row < entries.size(); ++row) {
        if (row % 4096 == 0)
            progress.step("Finding the images", std::int64_t(row), std::ssize(entries));
        std::optional<std::string> key = locator.find(entries[row]);
        if (!key) {
            images.skipped.push_back(
                {entries[row].name,
                 fmt::format("{} of {} names it, but no one file has that name.", table.placeOf(lines[row]),
                             table.file().filename().string())});
        } else if (const auto [first, added] = rowOfKey.try_emplace(*key, row); added) {
            images.keys.push_back(std::move(*key));
            images.labels.push_back(entries[row].label);
            images.rows.push_back(int(row));
        } else if (entries[first->second].label == entries[row].label) {
            ++repeats;
        } else if (table.columnFor(ColumnRole::Region)) {
            throw otherTaskError(table.file(), "detection");
        } else {
            throw table.errorAt(lines[row],
                                fmt::format("gives {} the label {}, but {} gives it {}", excerpt(*key),
                                            excerpt(entries[row].label),
                                            lowerCase(table.placeOf(lines[first->second])),
                                            excerpt(entries[first->second].label)),
                                "Keep one row for each image. Multi-label data cannot be scored.");
        }
    }
    if (repeats > 0)
        images.findings.push_back(
            {Finding::Severity::Note, "repeated-rows",
             fmt::format("Left out {} of the table that repeat an earlier one.", counted(repeats, "row"))});
    if (const std::optional<std::string> folder = locator.chosenFolder())
        images.findings.push_back({Finding::Severity::Note, "images-found",
                                   fmt::format("The table's images were found in {}.",
                                               (images.root / *folder).lexically_normal().string())});
}

bool hasFileColumn(const TextTable &table)
{
    return std::ranges::any_of(table.columns(), namesFiles);
}

std::optional<ListedImages> listImages(const TextTable &table, Progress &progress, LabelColumn labelColumn)
{
    ImageLocator locator(table.file(), progress);
    const std::optional<Column> namedLabels = table.columnFor(ColumnRole::Label, "label");
    for (const Column &files : fileColumns(table)) {
        // Images may lie in folders named by their labels, so the search needs a first idea of those.
        const std::vector<Column> others = otherColumns(table, files);
        const std::size_t hint = namedLabels          ? namedLabels->index
                                 : others.size() == 1 ? others[0].index
                                                      : table.columns().size();
        std::vector<ImageLocator::Entry> entries;
        std::vector<std::int64_t> lines;
        table.forEachRow(progress, [&](const Row &row) {
            entries.push_back({std::string(row[files.index]), std::string(row[hint])});
            lines.push_back(row.line);
        });
        if (!locator.learn(entries))
            continue;
        checkSampleCount(table.file(), std::ssize(entries));
        ListedImages images{
            .root = locator.root(), .findings = table.findings(), .listedClasses = table.listedClasses()};
        std::vector used{files};
        std::vector<std::string> labels = namedLabels || labelColumn == LabelColumn::Any
                                              ? readLabels(table, used, images, progress)
                                              : std::vector<std::string>();
        for (std::size_t row = 0; row < labels.size(); ++row)
            entries[row].label = std::move(labels[row]);
        addRows(table, locator, entries, lines, images, progress);
        if (used.size() == 2)
            noteMissingMarks(table, used.back(), images, progress);
        for (const SampleColumn &column : readMetadata(table, used, progress))
            images.metadata.push_back(column.rows(images.rows));
        if (labels.empty())
            images.labels.clear();
        if (!images.keys.empty())
            return images;
    }
    return std::nullopt;
}

Error noImagesError(const TextTable &table)
{
    const std::vector<Column> columns = fileColumns(table);
    const std::vector<std::string> names =
        table.cellsOf(columns.empty() ? table.columns().front() : columns.front(), Progress::none());
    if (names.empty())
        return inputError(table.file(), "It has a header but no rows.", "Check the step that wrote it.");
    if (hasFileColumn(table))
        return inputError(
            table.file(),
            fmt::format("None of the images that it names, such as {}, was found.", excerpt(names.front())),
            "Keep the table beside its images, or write their paths from the table's folder.");
    return inputError(table.file(), "It holds neither the names of images that can be found, nor vectors.",
                      "Give a table with the columns file and label, or with a label and one column of "
                      "numbers for each dimension.");
}

std::shared_ptr<const Dataset> makeListedImages(DatasetInfo info, ListedImages images)
{
    images.labels.resize(images.keys.size());
    LabelCollector collector(info.path);
    std::vector<int> labels = collector.addCells(images.labels);
    describeListing(images, info);
    info.metadata = std::move(images.metadata);
    info.listedClasses = std::move(images.listedClasses);
    info.missingMarks = std::move(images.missingMarks);
    collector.finish(info, labels);
    return makeFileImages(std::move(info), std::move(labels), std::move(images.root), std::move(images.keys));
}

void describeListing(const ListedImages &images, DatasetInfo &info)
{
    info.findings.insert(info.findings.end(), images.findings.begin(), images.findings.end());
    if (!images.skipped.empty())
        info.findings.push_back(
            {Finding::Severity::Warning, "images-not-found",
             fmt::format("Left out {} of the table whose image was not found, such as {}.",
                         counted(std::ssize(images.skipped), "row"), excerpt(images.skipped.front().path))});
    info.skipped.append_range(images.skipped);
}

} // namespace latentlens::data
