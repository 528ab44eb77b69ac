#include "plugins/stability/model/Ensemble.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace latentlens::stability {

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
