#include "core/metrics/NeuronCoverage.h"

#include "core/base/Error.h"
#include "core/metrics/CoverageItems.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace latentlens {
namespace {

/// A step outside a neuron's range is this share of it.
constexpr double boundaryStep = 1e-3;
constexpr std::int64_t mostItems = std::int64_t(1) << 33;

/// Checks the batch against the layers, and returns how many inputs it has.
std::int64_t inputsOf(ActivationBatch batch, std::span<const int> layerSizes)
{
    const std::size_t inputs =
        batch.empty() || batch[0].neurons < 1 ? 0 : batch[0].values.size() / batch[0].neurons;
    const auto fits = [&](const LayerBlock &layer, int size) {
        return layer.neurons == size && layer.values.size() == inputs * size;
    };
    if (!std::ranges::equal(batch, layerSizes, fits)) {
        throw Error(Error::Kind::Model, {},
                    "The activations do not fit the layers whose ranges were gathered.",
                    "Use the same model and layers for the training set and this one.");
    }
    return std::int64_t(inputs);
}

std::span<const float> rowOf(const LayerBlock &layer, std::int64_t input)
{
    return layer.values.subspan(input * layer.neurons, layer.neurons);
}

bool isFinite(ActivationBatch batch, std::int64_t input)
{
    return std::ranges::all_of(batch, [&](const LayerBlock &layer) {
        return std::ranges::all_of(rowOf(layer, input), [](float value) { return std::isfinite(value); });
    });
}

std::int64_t itemsPerNeuron(CoverageCriterion criterion, const CoverageOptions &options)
{
    const std::int64_t side = std::int64_t(options.boundarySteps) + 1;
    return criterion == CoverageCriterion::Kmnc   ? options.sections
           : criterion == CoverageCriterion::Nbc  ? 2 * side
           : criterion == CoverageCriterion::Snac ? side
                                                  : 1;
}

/// The step that lies this far outside a range. A constant neuron has only the overflow.
std::int64_t stepOf(double excess, double range, int steps)
{
    return range > 0 ? std::int64_t(std::min<double>(excess / (range * boundaryStep), steps)) : steps;
}

/// Which of its neuron's items a value covers under KMNC, NBC or SNAC, or -1.
std::int64_t rangeItem(CoverageCriterion criterion, const CoverageOptions &options, double value, double low,
                       double high)
{
    if (criterion == CoverageCriterion::Kmnc) {
        if (!(low < high) || value < low || value > high)
            return -1;
        return std::int64_t(
            std::min((value - low) * options.sections / (high - low), options.sections - 1.0));
    }
    if (value > high)
        return stepOf(value - high, high - low, options.boundarySteps);
    if (value < low && criterion == CoverageCriterion::Nbc)
        return options.boundarySteps + 1 + stepOf(low - value, high - low, options.boundarySteps);
    return -1;
}

std::vector<int> activeNeurons(std::span<const float> values, const CoverageOptions &options)
{
    double threshold = options.threshold;
    if (options.scaleLayers && !values.empty()) {
        const auto [low, high] = std::ranges::minmax(values);
        threshold = low + threshold * (double(high) - low);
    }
    // Without a branch, which would be mispredicted for every other neuron.
    std::vector<int> neurons(values.size());
    std::size_t count = 0;
    for (int neuron = 0; neuron < std::ssize(values); ++neuron) {
        neurons[count] = neuron;
        count += values[neuron] > threshold;
    }
    neurons.resize(count);
    return neurons;
}

std::vector<int> topNeurons(std::span<const float> values, int count)
{
    std::vector<int> neurons(values.size());
    std::iota(neurons.begin(), neurons.end(), 0);
    count = std::min(count, int(values.size()));
    std::partial_sort(neurons.begin(), neurons.begin() + count, neurons.end(), [&](int a, int b) {
        return values[a] > values[b] || (values[a] == values[b] && a < b);
    });
    neurons.resize(count);
    return neurons;
}

} // namespace

void NeuronRanges::add(ActivationBatch batch)
{
    if (layerSizes.empty()) {
        for (const LayerBlock &layer : batch) {
            layerSizes.push_back(layer.neurons);
            lows.insert(lows.end(), layer.neurons, HUGE_VALF);
            highs.insert(highs.end(), layer.neurons, -HUGE_VALF);
        }
    }
    const std::int64_t inputs = inputsOf(batch, layerSizes);
    for (std::int64_t input = 0; input < inputs; ++input) {
        if (!isFinite(batch, input))
            continue;
        std::size_t neuron = 0;
        for (const LayerBlock &layer : batch) {
            for (const float value : rowOf(layer, input)) {
                lows[neuron] = std::min(lows[neuron], value);
                highs[neuron] = std::max(highs[neuron], value);
                ++neuron;
            }
        }
    }
}

NeuronCoverage::NeuronCoverage(CoverageCriterion criterion, NeuronRanges ranges,
                               const CoverageOptions &options)
    : m_criterion(criterion)
    , m_ranges(std::move(ranges))
    , m_options(options)
{
    if (options.sections < 1 || options.boundarySteps < 0 || options.topNeurons < 1 ||
        !std::isfinite(options.threshold)) {
        throw Error(Error::Kind::Usage, {}, "A setting of the neuron coverage is out of range.",
                    "Use at least one section and one top neuron, and no negative number of steps.");
    }
    const std::int64_t perNeuron = itemsPerNeuron(criterion, options);
    const std::int64_t neurons = std::ssize(m_ranges.lows);
    if (neurons * perNeuron > mostItems) {
        throw Error(Error::Kind::Limit, {}, "This neuron coverage would have more than 8 billion items.",
                    "Use fewer sections or steps.");
    }
    m_covered.resize(neurons * perNeuron);
    for (std::int64_t neuron = 0; neuron < neurons; ++neuron) {
        if (criterion != CoverageCriterion::Kmnc || m_ranges.lows[neuron] < m_ranges.highs[neuron])
            m_total += perNeuron;
    }
}

std::int64_t coverageItemBound(CoverageCriterion criterion, const NeuronRanges &ranges,
                               const CoverageOptions &options)
{
    return std::ssize(ranges.lows) * itemsPerNeuron(criterion, options);
}

void appendCoveredItems(CoverageCriterion criterion, const NeuronRanges &ranges,
                        const CoverageOptions &options, ActivationBatch batch, std::int64_t input,
                        std::vector<std::int64_t> &items)
{
    inputsOf(batch, ranges.layerSizes);
    if (!isFinite(batch, input))
        return;
    const std::int64_t perNeuron = itemsPerNeuron(criterion, options);
    std::int64_t first = 0;
    for (const LayerBlock &layer : batch) {
        const std::span<const float> values = rowOf(layer, input);
        if (criterion == CoverageCriterion::Nc || criterion == CoverageCriterion::Tknc) {
            for (const int neuron : criterion == CoverageCriterion::Nc
                                        ? activeNeurons(values, options)
                                        : topNeurons(values, options.topNeurons))
                items.push_back(first + neuron);
        } else {
            for (std::int64_t neuron = first; neuron < first + layer.neurons; ++neuron) {
                const std::int64_t item = rangeItem(criterion, options, values[neuron - first],
                                                    ranges.lows[neuron], ranges.highs[neuron]);
                if (item >= 0)
                    items.push_back(neuron * perNeuron + item);
            }
        }
        first += layer.neurons;
    }
}

std::vector<std::int64_t> NeuronCoverage::itemsOf(ActivationBatch batch, std::int64_t input) const
{
    std::vector<std::int64_t> items;
    appendCoveredItems(m_criterion, m_ranges, m_options, batch, input, items);
    return items;
}

std::int64_t NeuronCoverage::add(ActivationBatch batch)
{
    const std::int64_t before = m_coveredCount;
    const std::int64_t inputs = inputsOf(batch, m_ranges.layerSizes);
    for (std::int64_t input = 0; input < inputs; ++input) {
        for (const std::int64_t item : itemsOf(batch, input)) {
            m_coveredCount += !m_covered[item];
            m_covered[item] = true;
        }
    }
    return m_coveredCount - before;
}

std::vector<int> NeuronCoverage::gains(ActivationBatch batch) const
{
    std::vector<int> gains(inputsOf(batch, m_ranges.layerSizes));
    for (std::int64_t input = 0; input < std::ssize(gains); ++input)
        gains[input] = int(std::ranges::count_if(itemsOf(batch, input),
                                                 [&](std::int64_t item) { return !m_covered[item]; }));
    return gains;
}

double NeuronCoverage::share() const
{
    return m_total > 0 ? double(m_coveredCount) / double(m_total) : std::numeric_limits<double>::quiet_NaN();
}

} // namespace latentlens
