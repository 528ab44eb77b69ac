#include "core/fuzzing/engine/Classifier.h"

#include "core/data/Preprocess.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latentlens {
namespace {

/// Of the largest logit's size. Runtimes differ by about a hundredth of this.
constexpr float clearLead = 1e-4F;
constexpr std::size_t mostTopClasses = 3;

} // namespace

Classifier::Classifier(Network network)
    : m_network(std::move(network))
    , m_freeRuns(m_network.runner->info().parallelBatches)
{
}

Batch Classifier::classify(std::span<const cv::Mat> images) const
{
    const Preprocessing &preprocessing = m_network.preprocessing;
    const std::size_t values = preprocessing.shape.values();
    const auto memory = std::make_unique_for_overwrite<float[]>(images.size() * values);
    const std::span inputs(memory.get(), images.size() * values);
    for (std::size_t i = 0; i < images.size(); ++i)
        normaliseImage(fitImage({images[i]}, preprocessing), preprocessing,
                       inputs.subspan(i * values, values));
    Batch batch;
    m_freeRuns.acquire();
    const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<> *)> release(
        &m_freeRuns, [](std::counting_semaphore<> *free) { free->release(); });
    infer(*m_network.runner, inputs, int(images.size()), batch);
    return batch;
}

int clearPrediction(std::span<const float> logits)
{
    int best = noClass;
    float first = -HUGE_VALF;
    float second = -HUGE_VALF;
    float size = 0;
    for (int index = 0; index < std::ssize(logits); ++index) {
        const float logit = logits[index];
        if (!std::isfinite(logit))
            return noClass;
        size = std::max(size, std::abs(logit));
        second = std::max(second, std::min(first, logit));
        best = logit > first ? index : best;
        first = std::max(first, logit);
    }
    return first - second > clearLead * size ? best : noClass;
}

float runnerUpOdds(const TopClasses &top)
{
    return top.size() < 2 ? 0 : top[1].probability / top[0].probability;
}

TopClasses topClasses(std::span<const float> logits)
{
    std::vector<int> order(logits.size());
    std::iota(order.begin(), order.end(), 0);
    TopClasses top(std::min(mostTopClasses, logits.size()));
    std::partial_sort(order.begin(), order.begin() + std::ssize(top), order.end(), [&](int a, int b) {
        return logits[a] > logits[b] || (logits[a] == logits[b] && a < b);
    });
    const auto weight = [&](float logit) { return std::exp(logit - logits[order.front()]); };
    float total = 0;
    for (const float logit : logits)
        total += weight(logit);
    for (std::size_t place = 0; place < top.size(); ++place)
        top[place] = {order[place], weight(logits[order[place]]) / total};
    return top;
}

} // namespace latentlens
