#include "core/data/tables/OpenTable.h"

#include "core/base/Text.h"
#include "core/data/common/ByteSource.h"
#include "core/data/common/Names.h"
#include "core/data/common/Refusals.h"
#include "core/data/common/TextFile.h"
#include "core/data/tables/SplitColumn.h"
#include "core/data/tables/ValueColumns.h"
#include "core/data/tables/VectorTable.h"

#include <algorithm>

#include <fmt/format.h>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// The file's first lines, or nothing if they are no table.
std::optional<TextTable> tableStart(const fs::path &file)
{
    try {
        constexpr std::size_t length = 1 << 18;
        std::string head = openStream(file)->readUpTo(length);
        if (!looksLikeText(head))
            return std::nullopt;
        const bool cut = head.size() == length;
        std::string text = decodeText(std::move(head));
        // The start of a JSON or XML document does not parse alone.
        if (cut && isOneOf(extensionOf(file.string()), "json xml"))
            text = readText(file);
        else if (cut && text.contains('\n'))
            text.resize(text.rfind('\n'));
        return TextTable::ofText(file, std::move(text));
    } catch (const Error &) {
        return std::nullopt;
    }
}

/// Vectors may come with their images' names, and a table of images with a score or a box.
bool clearlyHoldsColumnsOfVectors(const TextTable &table)
{
    std::vector<Column> values = valueColumns(table);
    // Sizes prove nothing until the images have been looked for.
    std::erase_if(values, [](const Column &column) { return column.role == ColumnRole::Size; });
    if (std::ranges::none_of(values, &Column::hasFractions) || mayHoldBoxes(table))
        return false;
    return values.size() > 1 &&
           (!hasFileColumn(table) || values.size() > 8 || (values.size() > 2 && !values[0].family().empty()));
}

/// The column that has a vector in each cell, if the table has its vectors so.
std::optional<Column> columnOfVectors(const TextTable &table)
{
    constexpr int longestBox = 8;
    std::vector lists = table.columnsWhere([&](const Column &column) {
        return column.listLength > (hasFileColumn(table) ? longestBox : 1) &&
               column.role == ColumnRole::Unknown;
    });
    const auto isNamedSo = [](const Column &column) {
        return partsOf(column.name).role == Role::Vectors && lowerCase(column.name) != "logits";
    };
    const bool isAnyNamedSo = std::ranges::any_of(lists, isNamedSo);
    if (clearlyHoldsColumnsOfVectors(table) || (hasFileColumn(table) && !isAnyNamedSo))
        return std::nullopt;
    if (isAnyNamedSo)
        std::erase_if(lists, std::not_fn(isNamedSo));
    if (lists.size() > 1)
        throw inputError(table.file(),
                         fmt::format("It is not clear whether column {} or {} holds the vectors.",
                                     lists[0].title(), lists[1].title()),
                         "Name only the right one \"embedding\".");
    return lists.empty() ? std::nullopt : std::optional(lists.front());
}

bool clearlyHoldsVectors(const TextTable &table)
{
    return clearlyHoldsColumnsOfVectors(table) || columnOfVectors(table);
}

} // namespace

std::shared_ptr<const Dataset> openTable(const fs::path &file, const std::string &set, Progress &progress)
{
    TextTable table = TextTable::ofText(file, readText(file, progress));
    chooseSet(table, set, progress);
    const fs::path path = set.empty() ? file : file / set;
    if (!clearlyHoldsVectors(table)) {
        if (std::optional<ListedImages> images = listImages(table, progress))
            return makeListedImages({path, "table of files"}, std::move(*images));
        if (mayHoldBoxes(table) && !hasFileColumn(table))
            throw inputError(
                file, "It gives the sizes of images, and none of those images was found.",
                "Keep the table beside its images. If the sizes are the vectors, name their columns z0, "
                "z1 and so on.");
        const std::vector<Column> values = valueColumns(table);
        const auto fractional = std::ranges::count_if(values, &Column::hasFractions);
        if (hasFileColumn(table) ? fractional < 2 || mayHoldBoxes(table)
                                 : fractional == 0 && values.size() < 2)
            throw noImagesError(table);
    }
    return openVectorTable({path, "table of vectors"}, table, columnOfVectors(table), progress);
}

std::vector<std::string> setsInTable(const fs::path &file)
{
    const std::optional<TextTable> start = tableStart(file);
    if (!start || std::ranges::none_of(start->columns(), maySplitRows))
        return {};
    const std::optional<SplitColumn> column =
        findSplitColumn(TextTable::ofText(file, readText(file)), Progress::none());
    return column ? column->sets() : std::vector<std::string>();
}

std::optional<ListedImages> tryLabelTable(const fs::path &file, Progress &progress, LabelColumn labels)
{
    const std::optional<TextTable> start = tableStart(file);
    if (!start || start->columns().size() < 2 || clearlyHoldsVectors(*start))
        return std::nullopt;
    try {
        std::optional<ListedImages> images =
            listImages(TextTable::ofText(file, readText(file, progress)), progress, labels);
        return images && (!images->labels.empty() || labels == LabelColumn::OnlyByName) ? images
                                                                                        : std::nullopt;
    } catch (const Error &error) {
        if (error.kind() != Error::Kind::Input || hasFileColumn(*start))
            throw;
        return std::nullopt;
    }
}

bool isVectorTable(const fs::path &file)
{
    const std::optional<TextTable> start = tableStart(file);
    return start && clearlyHoldsVectors(*start);
}

} // namespace latentlens::data
