#include "core/base/Text.h"
#include "core/data/common/Refusals.h"
#include "core/data/tables/Rows.h"
#include "plugins/stability/samples/FeatureRows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens::stability {
namespace {

constexpr std::int64_t mostValues = 500'000'000;

struct Entry
{
    std::int64_t index = 0;
    double value = 0;
};

std::optional<Entry> entryIn(std::string_view cell)
{
    const std::size_t colon = cell.find(':');
    const auto index = colon == cell.npos ? std::nullopt : parseInteger(cell.substr(0, colon));
    const auto value = index ? parseNumber(cell.substr(colon + 1)) : std::nullopt;
    return value && *index >= 0 ? std::optional(Entry{*index, *value}) : std::nullopt;
}

/// The row up to its comment.
std::span<const std::string_view> cellsOf(const data::Row &row)
{
    return {row.cells.begin(), std::ranges::find_if(row.cells, [](std::string_view cell) {
                return cell.empty() || cell.starts_with('#');
            })};
}

} // namespace

bool looksLikeLibsvm(std::string_view text)
{
    data::RowReader reader(text, ' ');
    for (const data::Row *row = reader.next(); row; row = reader.next()) {
        if (const auto cells = cellsOf(*row); cells.size() > 1)
            return parseNumber(cells[0]) && entryIn(cells.back());
    }
    return false;
}

FeatureRows readLibsvm(const std::filesystem::path &file, std::string_view text, const Ensemble &ensemble,
                       const ColumnSettings &settings, Progress &progress)
{
    const int featureOffset = settings.featureOffset;
    checkFeatureCount(file, ensemble, std::max(ensemble.features, 1), 0);
    const std::int64_t lines = std::ranges::count(text, '\n') + 1;
    if (lines * ensemble.features > mostValues)
        throw Error(
            Error::Kind::Limit, file,
            fmt::format("With its zeros it holds more than the limit of {} values.", grouped(mostValues)),
            "Split the file.");
    FeatureRows rows{.info = {.path = file, .format = "LIBSVM"},
                     .values =
                         RowMatrixD::Constant(lines, ensemble.features, settings.absentIsMissing ? NAN : 0),
                     .sparse = {.isSparse = true}};
    std::int64_t lowest = ensemble.features;
    std::int64_t highest = 0;
    data::RowReader reader(text, ' ');
    for (const data::Row *row = reader.next(); row; row = reader.next()) {
        progress.checkpoint();
        const std::span<const std::string_view> cells = cellsOf(*row);
        if (cells.empty())
            continue;
        const auto fault = [&](std::string_view cell, std::string_view cause, const char *remedy) {
            return data::inputError(
                file, fmt::format("Line {} has {}, {}.", row->line, data::excerpt(cell), cause), remedy);
        };
        const double label = parseNumber(cells[0]).value_or(NAN);
        if (label != std::floor(label) || label < -1 || label > 1e9)
            throw fault(cells[0], "which is not a class", "Start each line with a whole number.");
        std::int64_t previous = -1;
        for (const std::string_view cell : cells.subspan(1)) {
            if (cell.starts_with("qid:"))
                continue;
            const std::optional<Entry> entry = entryIn(cell);
            if (!entry || entry->index <= previous)
                throw fault(cell, "which is not the next INDEX:VALUE",
                            "List each line's features once, in rising order.");
            rows.sparse.hasGaps |= entry->index > std::max<std::int64_t>(previous + 1, 1);
            rows.sparse.hasZeros |= entry->value == 0;
            previous = entry->index;
            const std::int64_t feature = std::min(entry->index, mostValues) + featureOffset;
            if (feature < 0 || (feature >= ensemble.features && !ensemble.isDump))
                throw fault(cell, fmt::format("but the model's features are 0 to {}", ensemble.features - 1),
                            "Check that the model is for this data. If only the file counts from 1, give "
                            "--feature-offset -1.");
            if (feature < ensemble.features)
                rows.values(std::ssize(rows.labels), feature) = entry->value;
            lowest = std::min(lowest, feature);
            highest = std::max(highest, feature);
        }
        rows.sparse.hasGaps |= previous + featureOffset < ensemble.features - 1;
        rows.labels.push_back(std::to_string(std::int64_t(label)));
    }
    rows.values.conservativeResize(std::ssize(rows.labels), Eigen::NoChange);
    rows.sparse.fitsShifted = lowest > 0 && highest < ensemble.features - 1;
    return rows;
}

} // namespace latentlens::stability
