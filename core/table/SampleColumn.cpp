#include "core/table/SampleColumn.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace latentlens {
namespace {

constexpr std::size_t mostNumberGroups = 12;
constexpr std::size_t rangeCount = 8;

bool areNumbers(std::span<const std::string> texts)
{
    return std::ranges::all_of(
        texts, [](const std::string &text) { return std::isfinite(parseNumber(text).value_or(NAN)); });
}

/// Gives the values their order, which the codes follow. Equal values become one.
void sortValues(SampleColumn &column)
{
    std::vector<std::pair<double, std::string>> sorted;
    const bool byNumber = areNumbers(column.values);
    sorted.reserve(column.values.size());
    for (const std::string &value : column.values)
        sorted.emplace_back(byNumber ? *parseNumber(value) : 0, value);
    std::ranges::sort(sorted, [](const auto &left, const auto &right) {
        return left.first != right.first ? left.first < right.first : naturalLess(left.second, right.second);
    });
    std::vector<std::string> values;
    std::unordered_map<std::string_view, int> places;
    for (const auto &[number, value] : sorted) {
        if (places.emplace(value, int(values.size())).second)
            values.push_back(value);
    }
    std::vector<int> newCodes(column.values.size());
    std::ranges::transform(column.values, newCodes.begin(),
                           [&](const std::string &value) { return places[value]; });
    for (int &code : column.codes)
        code = code == SampleColumn::gap ? code : newCodes[code];
    column.values = std::move(values);
}

SampleColumn asTexts(const SampleColumn &column)
{
    if (column.numbers.empty())
        return column;
    std::vector<std::string> cells(column.size());
    for (int row = 0; row < column.size(); ++row)
        cells[row] = column.text(row);
    return SampleColumn::ofTexts(column.name, cells);
}

SampleColumn stacked(const std::string &name, std::span<const ColumnsPart> parts)
{
    const bool hasTexts = std::ranges::any_of(parts, [&](const ColumnsPart &part) {
        const SampleColumn *own = findColumn(part.columns, name);
        return own && !own->codes.empty();
    });
    SampleColumn whole{name};
    for (const ColumnsPart &part : parts) {
        const SampleColumn *own = findColumn(part.columns, name);
        const int end = whole.size() + part.size;
        if (own && hasTexts) {
            const SampleColumn texts = asTexts(*own);
            for (const int code : texts.codes)
                whole.codes.push_back(code == SampleColumn::gap ? code : code + int(whole.values.size()));
            whole.values.append_range(texts.values);
            whole.areNames = own->areNames;
        } else if (own) {
            whole.numbers.append_range(own->numbers);
        }
        if (hasTexts)
            whole.codes.resize(end, SampleColumn::gap);
        else
            whole.numbers.resize(end, NAN);
    }
    sortValues(whole);
    return whole;
}

/// A float cannot tell dates or timestamps apart.
std::vector<double> exactNumbers(const SampleColumn &column)
{
    if (!column.numbers.empty())
        return {column.numbers.begin(), column.numbers.end()};
    const bool byNumber = column.isNumeric();
    std::vector<double> ofCode{NAN};
    ofCode.reserve(column.values.size() + 1);
    for (const std::string &value : column.values)
        ofCode.push_back(byNumber ? *parseNumber(value) : double(ofCode.size() - 1));
    std::vector<double> result(column.codes.size());
    std::ranges::transform(column.codes, result.begin(), [&](int code) { return ofCode[code + 1]; });
    return result;
}

/// The numbers are sorted, and have no gaps.
SampleColumn inRanges(const SampleColumn &column, std::span<const double> sorted)
{
    SampleColumn groups{column.name};
    std::vector<double> starts(rangeCount);
    for (std::size_t range = 0; range < rangeCount; ++range)
        starts[range] = sorted[range * sorted.size() / rangeCount];
    starts.erase(std::ranges::unique(starts).begin(), starts.end());
    // With as many digits as it takes to tell the ranges apart.
    for (int digits = 3;
         groups.values.empty() || std::ranges::adjacent_find(groups.values) != groups.values.end();
         ++digits) {
        groups.values.clear();
        for (std::size_t range = 0; range < starts.size(); ++range) {
            const double last = range + 1 < starts.size()
                                    ? *std::prev(std::ranges::lower_bound(sorted, starts[range + 1]))
                                    : sorted.back();
            const auto spelt = [&](double number) {
                return number == std::floor(number) ? fmt::format("{}", number)
                                                    : fmt::format("{:.{}g}", number, digits);
            };
            groups.values.push_back(spelt(starts[range]) +
                                    (last > starts[range] ? " to " + spelt(last) : ""));
        }
    }
    for (const double number : exactNumbers(column))
        groups.codes.push_back(std::isnan(number)
                                   ? SampleColumn::gap
                                   : int(std::ranges::upper_bound(starts, number) - starts.begin()) - 1);
    return groups;
}

} // namespace

SampleColumn SampleColumn::ofTexts(std::string name, std::span<const std::string> cells)
{
    SampleColumn column{std::move(name)};
    std::unordered_map<std::string_view, int> codes{{"", gap}};
    for (const std::string &cell : cells) {
        const auto [entry, isNew] = codes.emplace(cell, int(column.values.size()));
        if (isNew)
            column.values.push_back(cell);
        column.codes.push_back(entry->second);
    }
    sortValues(column);
    return column;
}

std::string SampleColumn::text(int row) const
{
    if (numbers.empty())
        return codes[row] == gap ? "" : values[codes[row]];
    return std::isnan(numbers[row]) ? "" : fmt::to_string(numbers[row]);
}

bool SampleColumn::isNumeric() const
{
    return !areNames && areNumbers(values);
}

std::vector<float> SampleColumn::asNumbers() const
{
    if (!numbers.empty())
        return numbers;
    const std::vector exact = exactNumbers(*this);
    return {exact.begin(), exact.end()};
}

SampleColumn SampleColumn::rows(std::span<const int> chosen) const
{
    SampleColumn part{name, {}, values, {}, areNames};
    for (const int row : chosen) {
        if (numbers.empty())
            part.codes.push_back(codes[row]);
        else
            part.numbers.push_back(numbers[row]);
    }
    return part;
}

const SampleColumn *findColumn(std::span<const SampleColumn> columns, std::string_view name)
{
    const auto found = std::ranges::find(columns, name, &SampleColumn::name);
    return found == columns.end() ? nullptr : &*found;
}

std::vector<SampleColumn> stackColumns(std::span<const ColumnsPart> parts)
{
    std::vector<SampleColumn> columns;
    for (const ColumnsPart &part : parts) {
        for (const SampleColumn &column : part.columns) {
            if (!findColumn(columns, column.name))
                columns.push_back(stacked(column.name, parts));
        }
    }
    return columns;
}

SampleColumn groupsOf(const SampleColumn &column)
{
    std::vector<double> sorted = column.isNumeric() ? exactNumbers(column) : std::vector<double>();
    std::erase_if(sorted, [](double number) { return std::isnan(number); });
    std::ranges::sort(sorted);
    std::size_t distinct = 0;
    for (std::size_t place = 0; place < sorted.size(); ++place)
        distinct += place == 0 || sorted[place] != sorted[place - 1];
    SampleColumn groups = distinct > mostNumberGroups ? inRanges(column, sorted) : asTexts(column);
    if (std::ranges::contains(groups.codes, SampleColumn::gap)) {
        const auto place = std::ranges::find(groups.values, gapGroup) - groups.values.begin();
        groups.values.resize(std::max<std::size_t>(groups.values.size(), place + 1), gapGroup);
        std::ranges::replace(groups.codes, SampleColumn::gap, int(place));
    }
    return groups;
}

} // namespace latentlens
