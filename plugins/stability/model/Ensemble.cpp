#include "plugins/stability/model/Ensemble.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace latentlens::stability {

MissingValue::MissingValue(double number)
    : value(number)
{
    if (std::isnan(number))
        return;
    low = std::nextafter(singleBelow(number), HUGE_VAL);
    high = singleAtMost(float(number));
}

Tree::Node Tree::leafWith(std::span<const double> leafValues)
{
    const Node leaf{.firstValue = int(values.size())};
    values.insert(values.end(), leafValues.begin(), leafValues.end());
    return leaf;
}

std::vector<double> Ensemble::scores(std::span<const double> point) const
{
    return scoresFrom([&](int feature) { return point[feature]; });
}

int Ensemble::predict(std::span<const double> point) const
{
    return winnerOf(scores(point));
}

bool Ensemble::diverts(double value) const
{
    return std::ranges::any_of(trees, [&](const Tree &tree) {
        return std::ranges::any_of(tree.nodes, [&](const Tree::Node &node) {
            return node.left >= 0 && node.missingGoesLeft != (value <= node.threshold);
        });
    });
}

int winnerOf(std::span<const double> scores)
{
    return int(std::ranges::max_element(scores) - scores.begin());
}

double singleAtMost(double threshold)
{
    if (!(std::abs(threshold) < std::numeric_limits<float>::max()))
        return threshold;
    auto last = float(threshold);
    if (last > threshold)
        last = std::nextafter(last, -INFINITY);
    const double halfway = (double(last) + double(std::nextafter(last, INFINITY))) / 2;
    return float(halfway) == last ? halfway : std::nextafter(halfway, -HUGE_VAL);
}

double singleBelow(double threshold)
{
    return singleAtMost(std::nextafter(float(threshold), -INFINITY));
}

} // namespace latentlens::stability
