#include "core/data/tables/OpenTable.h"

#include "core/data/arrays/ByteSource.h"
#include "core/data/common/Refusals.h"
#include "core/data/tables/TextFile.h"
#include "core/data/tables/VectorTable.h"

#include <algorithm>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// The file's first lines, or nothing if they are no table.
std::optional<Table> tableStart(const fs::path &file)
{
    try {
        constexpr std::size_t length = 1 << 18;
        std::string head = openStream(file)->readUpTo(length);
        if (!looksLikeText(head))
            return std::nullopt;
        const bool cut = head.size() == length;
        std::string text = decodeText(std::move(head));
        if (cut && text.contains('\n'))
            text.resize(text.rfind('\n'));
        return Table(file, std::move(text));
    } catch (const Error &) {
        return std::nullopt;
    }
}

/// Vectors may come with their images' names, and a table of images with a score or a box.
bool clearlyHoldsVectors(const Table &table)
{
    std::vector<Column> values = valueColumns(table);
    // Sizes prove nothing until the images have been looked for.
    std::erase_if(values, [](const Column &column) { return column.role == ColumnRole::Size; });
    if (std::ranges::none_of(values, &Column::hasFractions))
        return false;
    return values.size() > 1 &&
           (!hasFileColumn(table) || values.size() > 8 || (values.size() > 2 && !values[0].family().empty()));
}

} // namespace

std::shared_ptr<const Dataset> openTable(const fs::path &file, std::optional<Split> split, Progress &progress)
{
    Table table(file, readText(file, progress));
    if (split)
        table.keepOnly(*split);
    const fs::path path = split ? file / splitName(*split) : file;
    if (!clearlyHoldsVectors(table)) {
        if (std::optional<ListedImages> images = listImages(table, progress))
            return makeListedImages({path, "table of files"}, std::move(*images));
        const std::vector<Column> values = valueColumns(table);
        const auto fractional = std::ranges::count_if(values, &Column::hasFractions);
        if (hasFileColumn(table) ? fractional < 2 : fractional == 0 && values.size() < 2)
            throw noImagesError(table);
    }
    return openVectorTable({path, "table of vectors"}, table, progress);
}

std::vector<Split> splitsInTable(const fs::path &file)
{
    const std::optional<Table> start = tableStart(file);
    return start && start->columnFor(ColumnRole::Split) ? Table(file, readText(file)).splits()
                                                        : std::vector<Split>();
}

std::optional<ListedImages> tryLabelTable(const fs::path &file, Progress &progress)
{
    const std::optional<Table> start = tableStart(file);
    if (!start || start->columns().size() < 2 || clearlyHoldsVectors(*start))
        return std::nullopt;
    try {
        std::optional<ListedImages> images = listImages(Table(file, readText(file, progress)), progress);
        return images && !images->labels.empty() ? images : std::nullopt;
    } catch (const Error &error) {
        if (error.kind() != Error::Kind::Input || hasFileColumn(*start))
            throw;
        return std::nullopt;
    }
}

bool isVectorTable(const fs::path &file)
{
    const std::optional<Table> start = tableStart(file);
    return start && clearlyHoldsVectors(*start);
}

} // namespace latentlens::data
