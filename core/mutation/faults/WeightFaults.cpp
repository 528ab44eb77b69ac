#include "core/base/Random.h"
#include "core/mutation/faults/Injection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens::mutation {
namespace {

std::vector<int> firstNumbers(std::size_t count)
{
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

void addNoise(std::vector<float> &weights, double share, RandomStream &random)
{
    const double mean = std::reduce(weights.begin(), weights.end(), 0.0) / double(weights.size());
    double squares = 0;
    for (const float weight : weights)
        squares += (weight - mean) * (weight - mean);
    const double sigma = std::sqrt(squares / double(weights.size()));
    std::vector<int> places = firstNumbers(weights.size());
    random.shuffle(std::span(places));
    places.resize(std::max(1, shareOf(share, weights.size())));
    for (const int place : places)
        weights[place] += float(sigma * random.normal());
}

void prune(std::vector<float> &weights, double share)
{
    std::vector<int> places = firstNumbers(weights.size());
    const auto end = places.begin() + std::max(1, shareOf(share, weights.size()));
    std::ranges::nth_element(places, end, {},
                             [&](int place) { return std::pair(std::abs(weights[place]), place); });
    std::for_each(places.begin(), end, [&](int place) { weights[place] = 0; });
}

struct Neuron
{
    WeightLayer *layer = nullptr;
    int index = 0;
};

std::vector<Neuron> shuffledNeurons(std::vector<WeightLayer> &layers, RandomStream &random)
{
    std::vector<Neuron> neurons;
    for (WeightLayer &layer : std::span(layers).first(std::max<std::size_t>(1, layers.size() - 1))) {
        for (int index = 0; index < layer.neurons; ++index)
            neurons.push_back({&layer, index});
    }
    random.shuffle(std::span(neurons));
    return neurons;
}

/// Each neuron in turn waits for the next of its layer, so none is swapped twice.
void swapNeurons(std::span<const Neuron> neurons, int pairs)
{
    std::map<WeightLayer *, int> waiting;
    for (const auto [layer, index] : neurons) {
        const auto [partner, isFirst] = waiting.emplace(layer, index);
        if (isFirst)
            continue;
        std::ranges::swap_ranges(layer->incoming(index), layer->incoming(partner->second));
        if (!layer->biases.empty())
            std::swap(layer->biases[index], layer->biases[partner->second]);
        waiting.erase(partner);
        if (--pairs == 0)
            return;
    }
}

} // namespace

void injectFault(std::vector<WeightLayer> &layers, const Fault &fault, std::uint64_t seed)
{
    if (needsTraining(fault.op) || layers.empty())
        return;
    RandomStream random(seed, std::uint64_t(fault.op));
    if (fault.op == Operator::WeightNoise || fault.op == Operator::PruneWeights) {
        for (WeightLayer &layer : layers) {
            if (fault.op == Operator::WeightNoise)
                addNoise(layer.weights, fault.value, random);
            else
                prune(layer.weights, fault.value);
        }
        return;
    }
    const std::vector<Neuron> neurons = shuffledNeurons(layers, random);
    const int count = std::max(1, shareOf(fault.value, neurons.size()));
    if (fault.op == Operator::SwapNeurons)
        return swapNeurons(neurons, (count + 1) / 2);
    for (const auto [layer, index] : std::span(neurons).first(count)) {
        const std::span<float> incoming = layer->incoming(index);
        if (fault.op == Operator::ShuffleNeurons)
            random.shuffle(incoming);
        else if (fault.op == Operator::ZeroNeurons)
            std::ranges::fill(incoming, 0.F);
        else
            std::ranges::transform(incoming, incoming.begin(), std::negate());
    }
}

} // namespace latentlens::mutation
