#include "plugins/steering/Report.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <numeric>

namespace latentlens::steering {

double Report::suggestedThreshold() const
{
    const std::optional<std::size_t> step = suggestedStep(steps);
    return step ? steps[*step].threshold : undefined;
}

double Report::untouchedDeviation() const
{
    double sum = 0;
    for (const Frame &frame : seen.frames)
        sum += frame.deviation();
    return sum / double(seen.frames.size());
}

std::int64_t Report::untouchedFailures() const
{
    return std::ranges::count_if(
        seen.frames, [&](const Frame &frame) { return tests.limit && frame.deviation() > *tests.limit; });
}

std::int64_t Report::failures() const
{
    std::int64_t count = 0;
    for (const Comparison &comparison : comparisons) {
        for (const GroupSummary &group : comparison.groups)
            count += group.failures;
    }
    return count;
}

std::vector<std::size_t> Report::worstRows(const Comparison &comparison) const
{
    // Every picture is held in memory and kept in the project.
    const std::size_t each = std::min<std::size_t>(
        seen.rowsPerGroup, comparison.size == 1 || comparison.groups.size() == 1 ? 6 : 2);
    const auto worseFirst = [&](std::size_t row) { return std::pair(-seen.rows[row].addedDeviation(), row); };
    std::vector<std::size_t> worst;
    std::vector<std::size_t> rows(seen.rowsPerGroup);
    for (const GroupSummary &group : comparison.groups) {
        std::iota(rows.begin(), rows.end(), group.firstRow);
        std::ranges::partial_sort(rows, rows.begin() + std::ptrdiff_t(each), {}, worseFirst);
        worst.append_range(std::span(rows).first(each));
    }
    std::ranges::sort(worst, {}, worseFirst);
    return worst;
}

std::string sizeTitle(int size)
{
    constexpr std::array titles{"Single changes", "Pairs", "Triples"};
    return size <= std::ssize(titles) ? titles[size - 1] : fmt::format("Groups of {}", size);
}

std::string shortLetters(std::span<const std::string> letters)
{
    // All groups have as many rows, so a group's letters follow each other.
    return letters.size() > 3 ? letters.front() + "–" + letters.back() : join(letters, "");
}

} // namespace latentlens::steering
