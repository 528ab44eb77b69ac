#include "core/data/tables/TableLayout.h"

#include "core/base/Text.h"
#include "core/data/common/Names.h"
#include "core/data/tables/ListCells.h"
#include "core/data/tables/Rows.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>

namespace latentlens::data {
namespace {

using Kind = Column::Kind;

struct SampleRow
{
    std::int64_t line = 0;
    std::vector<std::string> cells;
    std::vector<Kind> kinds;

    Kind kind(std::size_t column) const { return column < kinds.size() ? kinds[column] : Kind::Blank; }
    std::size_t filled() const { return cells.size() - std::ranges::count(cells, std::string_view()); }
    bool isComment() const { return cells.front().starts_with('#') && kinds.front() == Kind::Text; }
};

using Sample = std::span<const SampleRow>;

std::vector<SampleRow> firstRows(std::string_view text, char delimiter)
{
    std::vector<SampleRow> rows;
    std::size_t cells = 0;
    RowReader reader(text, delimiter);
    for (const Row *row = reader.next(); row && rows.size() < 200 && (rows.size() < 8 || cells < 200'000);
         row = reader.next()) {
        SampleRow &copy =
            rows.emplace_back(row->line, std::vector<std::string>(row->cells.begin(), row->cells.end()));
        std::ranges::transform(row->cells, std::back_inserter(copy.kinds), kindOfCell);
        cells += row->cells.size();
    }
    return rows;
}

/// Later rows weigh a little more, so that a tie goes to the data and not to what stands above it.
template <typename Key>
Key commonest(Sample rows, const std::function<std::optional<Key>(const SampleRow &)> &keyOf, Key fallback)
{
    std::map<Key, double> weights;
    double weight = 1;
    for (const SampleRow &row : rows) {
        weight += 1e-5;
        if (const std::optional<Key> key = row.isComment() ? std::nullopt : keyOf(row))
            weights[*key] += weight;
    }
    return weights.empty()
               ? fallback
               : std::ranges::max_element(weights, {}, &std::pair<const Key, double>::second)->first;
}

/// "train_0001" is a sample's name.
bool isNameOfSet(std::string_view cell)
{
    return cell.find_first_of("0123456789") == std::string_view::npos &&
           (splitOfFolder(cell) || !heldOutWordIn(cell).empty());
}

std::vector<Column> describeColumns(Sample rows, std::size_t width)
{
    std::vector<Column> columns(width);
    for (std::size_t index = 0; index < width; ++index) {
        Column &column = columns[index];
        column.index = index;
        column.kind = commonest<Kind>(
            rows,
            [&](const SampleRow &row) {
                const bool counts =
                    row.kind(index) != Kind::Blank && row.cells.size() >= std::min<std::size_t>(width, 2);
                return counts ? std::optional(row.kind(index)) : std::nullopt;
            },
            Kind::Blank);
        const auto first =
            std::ranges::find(rows, column.kind, [&](const SampleRow &row) { return row.kind(index); });
        if (first != rows.end() && column.kind != Kind::Blank)
            column.listLength = int(numbersInCell(first->cells[index]).size());
        if (column.listLength > 0)
            column.kind = Kind::Text;
        std::vector<double> numbers;
        for (const SampleRow &row : rows) {
            if (row.kind(index) == Kind::Number)
                numbers.push_back(cellNumber(row.cells[index]).value_or(NAN));
        }
        column.namesSplit = column.kind == Kind::Text && std::ranges::any_of(rows, [&](const SampleRow &row) {
                                return row.kind(index) == Kind::Text && isNameOfSet(row.cells[index]);
                            });
        column.hasFractions = column.kind == Kind::Number && std::ranges::any_of(numbers, [](double number) {
                                  return std::isfinite(number) && number != std::floor(number);
                              });
        column.countsRows =
            column.kind == Kind::Number && numbers.size() >= 3 && (numbers[0] == 0 || numbers[0] == 1) &&
            std::ranges::adjacent_find(numbers, [](double a, double b) { return b != a + 1; }) ==
                numbers.end();
    }
    return columns;
}

int knownNames(const SampleRow &row)
{
    return int(std::ranges::count_if(
        row.cells, [](const std::string &cell) { return roleOfColumn(cell) != ColumnRole::Unknown; }));
}

/// pandas names columns 0, 1, 2 unless it is told otherwise.
bool numbersItsColumns(const SampleRow &row, std::span<const Column> columns)
{
    std::int64_t count = 0;
    std::int64_t previous = -1;
    bool overFractions = false;
    bool hasStartedAgain = false;
    for (std::size_t index = 0; index < std::min(row.cells.size(), columns.size()); ++index) {
        if (row.kinds[index] != Kind::Number)
            continue;
        const std::int64_t number = parseInteger(row.cells[index]).value_or(-1);
        // Two frames that are joined each start from 0.
        const bool startsAgain = count > 0 && number == 0 && !std::exchange(hasStartedAgain, true);
        if (number != previous + 1 && !(count == 0 && number == 1) && !startsAgain)
            return false;
        previous = number;
        ++count;
        overFractions = overFractions || columns[index].hasFractions;
    }
    return count >= 2 && (overFractions || (count >= 8 && !hasStartedAgain) || knownNames(row) > 0);
}

bool looksLikeData(const SampleRow &row, std::span<const Column> columns)
{
    int lead = 0;
    for (const Column &column : columns) {
        const Kind kind = row.kind(column.index);
        if (column.kind == Kind::File && kind == Kind::File)
            return !row.isComment();
        if (column.kind == Kind::File && kind == Kind::Text &&
            roleOfColumn(row.cells[column.index]) == ColumnRole::File)
            return false;
        if ((column.kind == Kind::Number || column.kind == Kind::File) && kind != Kind::Blank)
            lead += kind == column.kind ? 1 : -1;
    }
    return lead > 0 && !row.isComment() && 2 * row.cells.size() > columns.size() &&
           !numbersItsColumns(row, columns);
}

/// np.savetxt writes its header as a comment.
std::vector<std::string> namesIn(const SampleRow &row, std::size_t width)
{
    std::vector<std::string> names = row.cells;
    if (names.front() == "#" && names.size() > width)
        names.erase(names.begin());
    else if (names.front().starts_with('#'))
        names.front() = std::string(trimmed(names.front().substr(1)));
    return names;
}

/// Of the rows above the data, the one that names the most columns.
const SampleRow *findHeader(Sample above, std::span<const Column> columns, bool mustBeKnown)
{
    const auto used = std::size_t(
        std::ranges::count_if(columns, [](const Column &column) { return column.kind != Kind::Blank; }));
    const SampleRow *best = nullptr;
    for (const SampleRow &row : above) {
        const int known = knownNames(row);
        const bool wide =
            row.filled() >= std::min<std::size_t>(used, 2) && (row.filled() + 1 >= used || known > 0);
        if (wide && (known > 0 || (!mustBeKnown && !row.isComment())) &&
            (!best || known > knownNames(*best) || (known == knownNames(*best) && !mustBeKnown)))
            best = &row;
    }
    return best;
}

void nameColumns(TableLayout &layout, std::vector<std::string> names)
{
    std::vector<Column> &columns = layout.columns;
    while (columns.size() > names.size() && columns.back().kind == Kind::Blank)
        columns.pop_back();
    // R writes no name over its row names.
    if (names.size() + 1 == columns.size() && (columns[0].countsRows || columns[0].kind == Kind::Text))
        names.insert(names.begin(), "");
    columns.resize(names.size());
    const bool hasX =
        std::ranges::any_of(names, [](const std::string &name) { return lowerCase(name) == "x"; });
    for (std::size_t index = 0; index < names.size(); ++index) {
        Column &column = columns[index];
        column.index = index;
        column.name = names[index];
        const bool coordinate = lowerCase(column.name) == "y" && (hasX || column.hasFractions);
        const bool measured =
            column.hasFractions && isOneOf(lowerCase(column.name), "index key no sample set usage");
        column.role = coordinate || measured ? ColumnRole::Unknown : roleOfColumn(column.name);
        if (index == 0 && column.name.empty() && !column.hasFractions)
            column.role = ColumnRole::Id;
    }
}

} // namespace

TableLayout layoutUnderHeader(std::string_view text, char delimiter)
{
    const std::vector<SampleRow> rows = firstRows(text, delimiter);
    if (rows.size() < 2)
        return {};
    TableLayout layout{rows[0].cells, describeColumns(Sample(rows).subspan(1), rows[0].cells.size()), 2};
    nameColumns(layout, layout.header);
    return layout;
}

TableLayout findLayout(std::string_view text, char delimiter)
{
    const std::vector<SampleRow> sample = firstRows(text, delimiter);
    if (sample.empty())
        return {};
    const Sample rows = sample;
    const std::size_t width = commonest<std::size_t>(
        rows,
        [](const SampleRow &row) {
            return row.cells.size() > 1 ? std::optional(row.cells.size()) : std::nullopt;
        },
        1);
    const std::vector<Column> rough = describeColumns(rows, width);
    auto first = std::size_t(
        std::ranges::find_if(rows, [&](const SampleRow &row) { return looksLikeData(row, rough); }) -
        rows.begin());
    // Where all is text, only a known name marks a header, and only a short row a title.
    const bool allText = first == rows.size();
    const SampleRow *header = findHeader(
        rows.first(allText ? std::min<std::size_t>(first, width == 1 ? 1 : 8) : first), rough, allText);
    if (header)
        first = std::size_t(header - rows.data()) + 1;
    else if (allText)
        first = std::size_t(
            std::ranges::find_if(
                rows, [&](const SampleRow &row) { return row.filled() >= std::min<std::size_t>(width, 2); }) -
            rows.begin());

    TableLayout layout{.columns = describeColumns(rows.subspan(first), width),
                       .firstLine = first < rows.size() ? rows[first].line : rows.back().line + 1};
    for (const SampleRow &row : rows.first(first)) {
        if (&row != header && !row.isComment())
            layout.titleLines.push_back(row.line);
    }
    if (header) {
        layout.header = header->cells;
        nameColumns(layout, namesIn(*header, width));
    }
    return layout;
}

} // namespace latentlens::data
