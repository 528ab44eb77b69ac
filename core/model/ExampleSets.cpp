#include "core/model/ExampleSets.h"

#include "core/base/Random.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <map>

namespace latentlens {
namespace {

std::vector<bool> rowsToHoldOut(const Examples &examples, double share, std::uint64_t seed)
{
    std::map<int, std::vector<int>> classes;
    for (int row = 0; row < examples.size(); ++row)
        classes[examples.labels.empty() ? 0 : examples.labels[row]].push_back(row);
    std::vector<bool> isHeld(examples.size());
    for (auto &[label, rows] : classes) {
        // The complement keeps these streams apart from those of the epochs.
        if (!examples.labels.empty())
            RandomStream(~seed, label).shuffle(std::span(rows));
        const auto count = std::min<std::size_t>(std::lround(share * double(rows.size())), rows.size() - 1);
        for (const int row : std::span(rows).last(count))
            isHeld[row] = true;
    }
    return isHeld;
}

} // namespace

Examples holdOut(Examples &examples, double share, std::uint64_t seed)
{
    const std::vector<bool> isHeld = rowsToHoldOut(examples, share, seed);
    std::vector<int> held;
    std::vector<int> kept;
    for (int row = 0; row < examples.size(); ++row)
        (isHeld[row] ? held : kept).push_back(row);
    Examples result{examples.shape};
    if (held.empty())
        return result;
    result.append(examples, held);
    Examples rest;
    rest.append(examples, kept);
    examples = std::move(rest);
    return result;
}

void measureChannels(const Examples &examples, Preprocessing &preprocessing)
{
    const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
    const long area = long(examples.shape.height) * examples.shape.width;
    const double count = std::max(1.0, double(area) * examples.size());
    preprocessing.mean.clear();
    preprocessing.deviation.clear();
    for (int channel = 0; channel < examples.shape.channels; ++channel) {
        double sum = 0;
        double squares = 0;
        for (int row = 0; row < examples.size(); ++row) {
            const Eigen::Map<const Eigen::VectorXf> plane(&examples.image(row)[channel * area], area);
            sum += plane.sum();
            squares += plane.squaredNorm();
        }
        const double mean = sum / count;
        const double deviation = rounded(std::sqrt(std::max(0.0, squares / count - mean * mean)));
        preprocessing.mean.push_back(rounded(mean));
        preprocessing.deviation.push_back(deviation > 1e-3 ? deviation : 1);
    }
}

void standardise(Examples &examples, const Preprocessing &preprocessing)
{
    const long area = long(examples.shape.height) * examples.shape.width;
    for (int row = 0; row < examples.size(); ++row) {
        for (int channel = 0; channel < examples.shape.channels; ++channel) {
            const auto mean = float(preprocessing.mean[channel]);
            const auto deviation = float(preprocessing.deviation[channel]);
            for (float &value : examples.image(row).subspan(channel * area, area))
                value = (value - mean) / deviation;
        }
    }
}

} // namespace latentlens
