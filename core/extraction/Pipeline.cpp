#include "core/extraction/Pipeline.h"

#include "core/base/BoundedQueue.h"
#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Parallel.h"
#include "core/base/Random.h"
#include "core/data/Preprocess.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <semaphore>
#include <thread>

namespace latentlens {
namespace {

class Pipeline
{
public:
    Pipeline(const ImageDataset &dataset, std::span<const int> samples, const Network &network,
             const IsKnown &isKnown, Progress &progress)
        : m_dataset(dataset)
        , m_samples(samples)
        , m_network(network)
        , m_isKnown(isKnown)
        , m_progress(progress)
        , m_batchSize(network.runner->info().batchSize)
        , m_order((samples.size() + m_batchSize - 1) / m_batchSize)
        , m_workers(
              std::min<int>(std::max(threadBudget(), network.runner->info().parallelBatches), m_order.size()))
        , m_working(m_workers)
        , m_freeRuns(network.runner->info().parallelBatches)
        , m_finished(2 * std::size_t(m_workers))
    {
        // Sets are often sorted by class. In a mixed order, an early view already shows all of them.
        std::iota(m_order.begin(), m_order.end(), 0);
        RandomStream(0).shuffle(std::span(m_order));
    }

    void run(const std::function<void(const Batch &)> &store)
    {
        {
            std::vector<std::jthread> workers;
            guarded([&] {
                for (int i = 0; i < m_workers; ++i)
                    workers.emplace_back([this] { work(); });
                while (const std::optional<Batch> batch = m_finished.pop())
                    store(*batch);
            });
        }
        if (m_failure)
            std::rethrow_exception(m_failure);
    }

private:
    /// The first failure of any stage stops them all.
    void guarded(const std::function<void()> &stage)
    {
        try {
            stage();
        } catch (...) {
            std::call_once(m_failed, [&] { m_failure = std::current_exception(); });
            m_finished.close();
        }
    }

    void work()
    {
        guarded([&] {
            std::vector<float> inputs(m_batchSize * m_network.preprocessing.shape.values());
            for (std::size_t turn = m_nextTurn++; turn < m_order.size(); turn = m_nextTurn++) {
                m_progress.checkpoint();
                const std::size_t first = m_order[turn] * m_batchSize;
                Batch batch =
                    decode(m_samples.subspan(first, std::min(m_batchSize, m_samples.size() - first)), inputs);
                inferInTurn(inputs, batch);
                if (!m_finished.push(std::move(batch)))
                    return;
            }
        });
        if (--m_working == 0)
            m_finished.close();
    }

    Batch decode(std::span<const int> samples, std::span<float> inputs) const
    {
        const Preprocessing &preprocessing = m_network.preprocessing;
        const std::size_t values = preprocessing.shape.values();
        Batch batch;
        for (const int sample : samples) {
            try {
                const DecodedImage image = m_dataset.image(sample);
                const std::uint64_t hash = hashPixels(image.pixels);
                batch.turnedImages += image.orientation != 1;
                // The hash is of the pixels before they are turned.
                if (m_isKnown && (image.orientation == 1 || !preprocessing.applyExif) && m_isKnown(hash)) {
                    batch.known.emplace_back(sample, hash);
                    continue;
                }
                normaliseImage(fitImage(image, preprocessing), preprocessing,
                               inputs.subspan(batch.samples.size() * values, values));
                batch.samples.push_back(sample);
                batch.pixelHashes.push_back(hash);
            } catch (const Error &error) {
                if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
                    throw;
                batch.failures.push_back({sample, error.cause()});
            }
        }
        return batch;
    }

    void inferInTurn(std::span<const float> inputs, Batch &batch)
    {
        const int count = int(batch.samples.size());
        m_freeRuns.acquire();
        const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<> *)> release(
            &m_freeRuns, [](std::counting_semaphore<> *free) { free->release(); });
        infer(*m_network.runner, inputs.first(count * m_network.preprocessing.shape.values()), count, batch);
    }

    const ImageDataset &m_dataset;
    std::span<const int> m_samples;
    const Network &m_network;
    const IsKnown &m_isKnown;
    Progress &m_progress;
    std::size_t m_batchSize;
    std::vector<std::size_t> m_order;
    int m_workers;
    std::atomic<int> m_working;
    std::atomic<std::size_t> m_nextTurn = 0;
    std::counting_semaphore<> m_freeRuns;
    BoundedQueue<Batch> m_finished;
    std::once_flag m_failed;
    std::exception_ptr m_failure;
};

} // namespace

void runPipeline(const ImageDataset &dataset, std::span<const int> samples, const Network &network,
                 Progress &progress, const std::function<void(const Batch &)> &store, const IsKnown &isKnown)
{
    if (!samples.empty())
        Pipeline(dataset, samples, network, isKnown, progress).run(store);
}

void infer(Runner &runner, std::span<const float> inputs, int count, Batch &batch)
{
    batch.logits.resize(count, runner.info().classCount);
    batch.layers.clear();
    for (const int dimensions : runner.info().layerDimensions)
        batch.layers.emplace_back(count, dimensions);
    std::vector<std::span<float>> layers;
    layers.reserve(batch.layers.size());
    for (RowMatrix &layer : batch.layers)
        layers.emplace_back(layer.data(), layer.size());
    if (count > 0)
        runner.run(inputs, count, std::span(batch.logits.data(), batch.logits.size()), layers);
}

std::uint64_t hashPixels(const cv::Mat &pixels)
{
    const cv::Mat whole = pixels.isContinuous() ? pixels : pixels.clone();
    const std::uint64_t shape = std::uint64_t(pixels.cols) << 16 | std::uint64_t(pixels.type());
    return quickHash(std::as_bytes(std::span(whole.data, whole.total() * whole.elemSize())), shape);
}

} // namespace latentlens
