#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace latentlens {

/// One layer's activations for a batch, one row of `neurons` values for each input.
struct LayerBlock
{
    std::span<const float> values;
    int neurons = 0;
};

/// The same layers in the same order each time. An input with a value that is not finite is passed over.
using ActivationBatch = std::span<const LayerBlock>;

/// What each neuron did on the training set. Plain data, so that it can be stored.
struct NeuronRanges
{
    std::vector<int> layerSizes;
    std::vector<float> lows; ///< Layer after layer.
    std::vector<float> highs;

    void add(ActivationBatch batch);
};

enum class CoverageCriterion { Nc, Kmnc, Nbc, Snac, Tknc };

struct CoverageOptions
{
    double threshold = 0.75; ///< NC.
    bool scaleLayers = true; ///< NC: scale each layer to 0..1 for each input first.
    int sections = 1500;     ///< KMNC.
    int boundarySteps = 10;  ///< NBC and SNAC: steps of range/1000 before the overflow.
    int topNeurons = 2;      ///< TKNC.
};

/// Gathers one criterion's coverage batch by batch.
class NeuronCoverage
{
public:
    NeuronCoverage(CoverageCriterion criterion, NeuronRanges ranges, const CoverageOptions &options = {});

    /// Returns how many items the batch newly covered.
    std::int64_t add(ActivationBatch batch);
    /// How many items each input would newly cover, were it the only one added.
    std::vector<int> gains(ActivationBatch batch) const;

    std::int64_t covered() const { return m_coveredCount; }
    std::int64_t total() const { return m_total; }
    /// NaN if there is nothing to cover.
    double share() const;

private:
    std::vector<std::int64_t> itemsOf(ActivationBatch batch, std::int64_t input) const;

    CoverageCriterion m_criterion;
    NeuronRanges m_ranges;
    CoverageOptions m_options;
    std::int64_t m_total = 0;
    std::int64_t m_coveredCount = 0;
    std::vector<bool> m_covered;
};

} // namespace latentlens
