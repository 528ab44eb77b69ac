#pragma once

#include "core/model/Model.h"

#include <algorithm>
#include <cmath>
#include <limits>

// For a model that gives probabilities, or one score, in place of a logit for each class. Header-only, as
// LogitFinder.h is.
namespace latentlens {

/// Whether the rows are shares, percentages or the logarithms of shares. This finds what a graph hides.
inline bool lookLikeProbabilities(std::span<const float> rows, std::size_t classCount)
{
    // Half precision needs the wider margin, which logits could meet by chance in a single row.
    const double margin = rows.size() > classCount ? 2e-3 : 1e-4;
    const auto allSumTo = [&](double total, double (*read)(double)) {
        for (std::size_t first = 0; first < rows.size(); first += classCount) {
            double sum = 0;
            for (const float score : rows.subspan(first, classCount))
                sum += read(score) < 0 ? HUGE_VAL : read(score);
            if (!(std::abs(sum / total - 1) < margin))
                return false;
        }
        return true;
    };
    const auto plain = [](double score) { return score; };
    const auto power = [](double score) { return std::exp(score); };
    // Logits that hold one class at 0 and the rest far below have powers that sum to 1 too.
    const bool isDivided =
        std::ranges::any_of(rows, [](float score) { return score < -0.02F && score > -4; });
    return classCount > 1 && !rows.empty() &&
           (allSumTo(1, plain) || allSumTo(100, plain) || (isDivided && allSumTo(1, power)));
}

/// Makes scores whose softmax, or sigmoid for a lone score, gives the probabilities back.
inline void takeLogarithms(std::span<float> rows, std::size_t classCount)
{
    const auto logarithm = [](float share) {
        return std::log(std::max(share, std::numeric_limits<float>::min()));
    };
    for (std::size_t first = 0; first < rows.size(); first += classCount) {
        const std::span<float> row = rows.subspan(first, classCount);
        const bool areLogarithms = std::ranges::any_of(row, [](float score) { return score < 0; });
        if (classCount == 1) {
            const float share = areLogarithms ? std::exp(row[0]) : row[0];
            row[0] = logarithm(share) - logarithm(1 - share);
        } else if (!areLogarithms) {
            std::ranges::transform(row, row.begin(), logarithm);
        }
    }
}

/// Makes a runner that reads probabilities give their logarithms wherever logits are asked for.
class LogarithmRunner final : public Runner
{
public:
    LogarithmRunner(std::unique_ptr<Runner> runner, const RunRequest &request)
        : m_runner(std::move(runner))
        , m_layers(request.layers)
        , m_info(m_runner->info())
    {
        m_info.variant = "logarithms of probabilities";
        m_info.findings.push_back(
            {Finding::Severity::Note, "output-is-probabilities",
             "The model gives probabilities, and no one set of logits feeds them. Their "
             "logarithms give the predictions; a latent space has to be an earlier layer."});
    }

    const RunnerInfo &info() const override { return m_info; }

    void run(std::span<const float> images, int count, std::span<float> logits,
             std::span<const std::span<float>> layers) override
    {
        m_runner->run(images, count, logits, layers);
        const auto classCount = std::size_t(m_info.classCount);
        takeLogarithms(logits.first(std::size_t(count) * classCount), classCount);
        for (std::size_t index = 0; index < m_layers.size(); ++index) {
            if (m_layers[index] == logitsLayer)
                takeLogarithms(layers[index].first(std::size_t(count) * classCount), classCount);
        }
    }

private:
    std::unique_ptr<Runner> m_runner;
    std::vector<std::string> m_layers;
    RunnerInfo m_info;
};

/// Makes one logit into two, with the same probabilities and the same distances.
class TwoClassRunner final : public Runner
{
public:
    TwoClassRunner(std::unique_ptr<Runner> runner, const RunRequest &request)
        : m_runner(std::move(runner))
        , m_info(m_runner->info())
    {
        m_info.classCount = 2;
        m_info.variant += " one logit";
        m_info.findings.push_back(
            {Finding::Severity::Note, "one-logit",
             "The model gives one score, which is taken for the logit of the second of two classes."});
        for (std::size_t index = 0; index < request.layers.size(); ++index) {
            if (request.layers[index] == logitsLayer) {
                m_logitLayers.push_back(index);
                m_info.layerDimensions[index] = 2;
            }
        }
    }

    const RunnerInfo &info() const override { return m_info; }

    void run(std::span<const float> images, int count, std::span<float> logits,
             std::span<const std::span<float>> layers) override
    {
        const auto widen = [count](std::span<float> scores) {
            for (auto row = std::size_t(count); row-- > 0;) {
                scores[2 * row + 1] = scores[row];
                scores[2 * row] = 0;
            }
        };
        m_runner->run(images, count, logits, layers);
        widen(logits);
        for (const std::size_t index : m_logitLayers)
            widen(layers[index]);
    }

private:
    std::unique_ptr<Runner> m_runner;
    RunnerInfo m_info;
    std::vector<std::size_t> m_logitLayers;
};

/// What a back end hands out.
inline std::unique_ptr<Runner> givingLogits(std::unique_ptr<Runner> runner, const RunRequest &request)
{
    if (!runner->info().hasLogits)
        runner = std::make_unique<LogarithmRunner>(std::move(runner), request);
    if (request.asClassifier && runner->info().classCount == 1)
        return std::make_unique<TwoClassRunner>(std::move(runner), request);
    return runner;
}

} // namespace latentlens
