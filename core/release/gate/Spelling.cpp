#include "core/release/gate/Spelling.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace latentlens {
namespace {

std::size_t editDistance(std::string_view from, std::string_view to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::ranges::iota(row, 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t index = 1; index < row.size(); ++index) {
            const std::size_t replaced = std::exchange(diagonal, row[index]) + (letter != to[index - 1]);
            row[index] = std::min({replaced, row[index] + 1, row[index - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string suggestName(std::string_view wrong, std::span<const std::string> known)
{
    constexpr std::size_t longest = 100;
    constexpr std::size_t mostListed = 10;
    const std::string typed = lowerCase(wrong.substr(0, longest));
    const auto distance = [&](const std::string &name) {
        return editDistance(typed, lowerCase(name.substr(0, longest)));
    };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    if (nearest != known.end() && 2 * distance(*nearest) <= typed.size())
        return fmt::format("Did you mean \"{}\"?", *nearest);
    return fmt::format("The choices are {}{}.", join(known.first(std::min(mostListed, known.size())), ", "),
                       known.size() > mostListed ? " and others" : "");
}

} // namespace latentlens
