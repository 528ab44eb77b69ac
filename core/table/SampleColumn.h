#pragma once

#include <span>
#include <string>
#include <vector>

namespace latentlens {

/// A named value for each sample, with gaps: numbers, or texts.
struct SampleColumn
{
    static constexpr int gap = -1;

    std::string name;
    std::vector<float> numbers;      ///< NaN for a gap. Empty in a column of texts.
    std::vector<std::string> values; ///< The distinct texts, in their order.
    std::vector<int> codes;          ///< For each sample a place in the values, or gap.
    bool areNames = false;           ///< Even if they look like numbers, as the names of classes may.

    /// A blank is a gap. The values are sorted as numbers if all are, and else in natural order.
    static SampleColumn ofTexts(std::string name, std::span<const std::string> cells);

    int size() const { return int(numbers.size() + codes.size()); }
    /// As it was read, or for a number in its shortest exact form. Empty for a gap.
    std::string text(int row) const;
    /// Whether it holds numbers, or texts that all are numbers.
    bool isNumeric() const;
    /// To sort and shade by: the numbers, or the places of other texts. NaN for a gap.
    std::vector<float> asNumbers() const;
    SampleColumn rows(std::span<const int> chosen) const;

    bool operator==(const SampleColumn &) const = default;
};

/// Null if there is none.
const SampleColumn *findColumn(std::span<const SampleColumn> columns, std::string_view name);

/// The columns of one part after those of another. A part has gaps in those that it lacks.
struct ColumnsPart
{
    std::span<const SampleColumn> columns;
    int size = 0;
};
std::vector<SampleColumn> stackColumns(std::span<const ColumnsPart> parts);

/// A column of texts with one value for each group, and no gaps. A group is a text, or a number where there
/// are few, or else a range that holds about an eighth of the numbers.
SampleColumn groupsOf(const SampleColumn &column);
inline constexpr const char *gapGroup = "(none)";

} // namespace latentlens
