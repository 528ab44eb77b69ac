#include "core/data/TargetColumns.h"

#include "core/base/Text.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens::data {
namespace {

using Kind = Column::Kind;

/// Three cameras, then steering, throttle, brake and speed.
constexpr std::size_t simulatorWidth = 7;
/// No steering wheel turns further, in radians.
constexpr double mostRadians = 10;

bool mentions(const Column &column, std::string_view list)
{
    return std::ranges::any_of(wordsOf(column.name),
                               [&](const std::string &word) { return isOneOf(word, list); });
}

bool isNamed(const Column &column, std::string_view list)
{
    return isOneOf(join(wordsOf(column.name), ""), list);
}

bool isSimulatorLog(const TextTable &table)
{
    const std::vector<Column> &columns = table.columns();
    if (columns.size() < 4 || columns[0].kind != Kind::File)
        return false;
    if (table.hasHeader())
        return mentions(columns[1], "left") && mentions(columns[2], "right");
    // People empty the side cameras' cells when they delete those images.
    return columns[1].kind != Kind::Number && columns[1].kind == columns[2].kind &&
           columns[1].kind != Kind::Text;
}

Column simulatorTarget(const TextTable &table)
{
    const std::vector<Column> &columns = table.columns();
    if (columns.size() > simulatorWidth && columns[simulatorWidth].kind != Kind::Blank)
        throw inputError(
            table.file(),
            fmt::format("It looks like a simulator log, but has {} columns, not {}. The simulator "
                        "writes that where the system uses decimal commas.",
                        columns.size(), simulatorWidth),
            "Record it with decimal points, or add a header that names the column \"steering\".");
    return columns[3];
}

Column onlyOne(const TextTable &table, const std::vector<Column> &columns)
{
    if (columns.size() == 1)
        return columns.front();
    throw inputError(table.file(),
                     columns.empty()
                         ? "It has no column of numbers beside the images' names."
                         : fmt::format("It is not clear whether column {} or {} holds the angles.",
                                       columns[0].title(), columns[1].title()),
                     "Give a header row in which just one column is named \"steering\" or \"target\".");
}

Column findTarget(const TextTable &table)
{
    const auto isOther = [](const Column &column) {
        return column.kind == Kind::File || column.role == ColumnRole::Prediction ||
               mentions(column, "pred predicted prediction torque speed rate velocity");
    };
    if (const auto plain = table.columnsWhere(
            [](const Column &column) { return isNamed(column, "steering steer steeringangle"); });
        !plain.empty())
        return onlyOne(table, plain);
    for (const std::string_view words : {"steering steer steeringangle", "angle", "target label"}) {
        const auto named = table.columnsWhere(
            [&](const Column &column) { return mentions(column, words) && !isOther(column); });
        if (!named.empty())
            return onlyOne(table, named);
    }
    std::vector<Column> numbers = table.columnsWhere(
        [&](const Column &column) { return column.kind == Kind::Number && !isOther(column); });
    // The first column then holds names without an extension, or row numbers.
    if (numbers.size() > 1 && numbers.front().index == 0 && !numbers.front().hasFractions &&
        (numbers.front().countsRows || !std::ranges::contains(table.columns(), Kind::File, &Column::kind)))
        numbers.erase(numbers.begin());
    return onlyOne(table, numbers);
}

std::vector<Column> findFiles(const TextTable &table, const Column &target)
{
    std::vector<Column> files = table.columnsWhere(
        [](const Column &column) { return column.kind == Kind::File && !mentions(column, "left right"); });
    if (files.empty())
        files = table.columnsWhere([&](const Column &column) {
            return column.index != target.index && column.kind != Kind::Blank && !column.hasFractions &&
                   (column.index == 0 || column.role == ColumnRole::File || column.role == ColumnRole::Id ||
                    mentions(column, "frame image timestamp"));
        });
    if (files.empty())
        throw inputError(table.file(), "It has no column that names images.",
                         "Give each row the name of an image and its angle. A spreadsheet may have rounded "
                         "long numeric names.");
    // Row numbers may happen to be names too.
    std::ranges::stable_partition(files, [](const Column &column) { return !column.countsRows; });
    return files;
}

} // namespace

TargetColumns findTargetColumns(const TextTable &table)
{
    if (isSimulatorLog(table))
        return {LogFormat::Simulator,
                {table.columns().front()},
                table.hasHeader() ? findTarget(table) : simulatorTarget(table)};
    TargetColumns found{.target = findTarget(table)};
    found.files = findFiles(table, found.target);
    for (const Column &column : table.columns()) {
        if (isNamed(column, "frameid")) {
            found.format = LogFormat::Challenge;
            found.camera = column.index;
        }
    }
    return found;
}

std::string_view formatName(LogFormat format)
{
    return format == LogFormat::Simulator   ? "Udacity simulator log"
           : format == LogFormat::Challenge ? "Udacity challenge table"
                                            : "list of images and values";
}

AngleUnit likelyUnit(const TargetColumns &columns, std::span<const double> targets)
{
    if (mentions(columns.target, "rad radian radians"))
        return AngleUnit::Radians;
    if (mentions(columns.target, "deg degree degrees"))
        return AngleUnit::Degrees;
    if (mentions(columns.target, "norm normalised normalized"))
        return AngleUnit::Normalised;
    const auto passes = [&](double size) {
        return std::ranges::any_of(targets, [&](double target) { return std::abs(target) > size; });
    };
    if (columns.format == LogFormat::Simulator)
        return passes(1.5) ? AngleUnit::Degrees : AngleUnit::Normalised;
    return passes(mostRadians) ? AngleUnit::Degrees : AngleUnit::Radians;
}

} // namespace latentlens::data
