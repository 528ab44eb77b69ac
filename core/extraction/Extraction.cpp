#include "core/extraction/Extraction.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace latentlens {
namespace {

constexpr std::size_t previewValues = 2'000'000;
constexpr std::size_t previewRows = 30'000;
constexpr double previewSeconds = 0.15;

/// Puts batches into their samples' rows as they come, and closes the gaps at the end.
class TableBuilder
{
public:
    TableBuilder(const MappedSet &set, const RunnerInfo &runner, bool keepPredictions)
        : m_set(set)
        , m_hasLayer(!runner.layerDimensions.empty())
        , m_states(set.dataset->size(), State::Waiting)
    {
        const std::int64_t size = set.dataset->size();
        m_table.vectorsAreLogits = keepPredictions && !m_hasLayer;
        m_table.vectors.resize(size, m_hasLayer ? runner.layerDimensions.front() : runner.classCount);
        if (keepPredictions && m_hasLayer)
            m_table.separateLogits.resize(size, runner.classCount);
        m_table.predictions.resize(keepPredictions ? size : 0);
        m_table.pixelHashes.resize(size);
    }

    std::int64_t covered() const { return m_covered; }

    void add(const Batch &batch)
    {
        for (const Batch::Failure &failure : batch.failures)
            fail(failure);
        for (int row = 0; row < std::ssize(batch.samples); ++row)
            addRow(batch, row);
        m_table.turnedImages += batch.turnedImages;
        m_covered += batch.covered();
    }

    std::vector<int> waitingSamples() const
    {
        std::vector<int> samples;
        samples.reserve(m_states.size() - m_covered);
        for (int sample = 0; sample < std::ssize(m_states); ++sample) {
            if (m_states[sample] == State::Waiting)
                samples.push_back(sample);
        }
        return samples;
    }

    LatentTable preview() const
    {
        const std::size_t most = std::min(previewRows, previewValues / m_table.vectors.cols());
        const std::size_t stride = m_covered / most + 1;
        std::vector<int> rows;
        LatentTable part;
        for (std::size_t sample = 0; sample < m_states.size(); sample += stride) {
            if (m_states[sample] != State::Done)
                continue;
            rows.push_back(int(sample));
            part.pixelHashes.push_back(m_table.pixelHashes[sample]);
            part.keys.append(m_set.dataset->key(std::int64_t(sample)));
            part.labels.push_back(m_set.classOf(m_set.dataset->label(std::int64_t(sample))));
            if (!m_table.predictions.empty())
                part.predictions.push_back(m_table.predictions[sample]);
        }
        part.vectors = m_table.vectors(rows, Eigen::placeholders::all);
        return part;
    }

    LatentTable finish()
    {
        m_table.labels.reserve(m_states.size());
        int rows = 0;
        for (int sample = 0; sample < std::ssize(m_states); ++sample) {
            if (m_states[sample] == State::Done)
                moveRow(sample, rows++);
        }
        m_table.vectors.conservativeResize(rows, Eigen::NoChange);
        if (m_table.separateLogits.rows() > 0)
            m_table.separateLogits.conservativeResize(rows, Eigen::NoChange);
        m_table.predictions.resize(m_table.predictions.empty() ? 0 : rows);
        m_table.pixelHashes.resize(rows);

        std::ranges::sort(m_failures, {}, &Batch::Failure::sample);
        m_table.skipped = m_set.dataset->info().skipped;
        for (const Batch::Failure &failure : m_failures)
            m_table.skipped.push_back({m_set.dataset->key(failure.sample), failure.reason});
        if (rows == 0)
            throw Error(Error::Kind::Input, m_set.dataset->info().path,
                        fmt::format("None of its {} gave a latent vector. The last was {}: {}",
                                    counted(m_covered, "image"), m_table.skipped.back().path,
                                    m_table.skipped.back().reason),
                        "Check the images, the model and the preprocessing.");
        return std::move(m_table);
    }

private:
    enum class State : std::uint8_t { Waiting, Done, Failed };

    void fail(Batch::Failure failure)
    {
        m_states[failure.sample] = State::Failed;
        m_failures.push_back(std::move(failure));
    }

    void addRow(const Batch &batch, int row)
    {
        const int sample = batch.samples[row];
        const RowMatrix &vectors = m_hasLayer ? batch.layers.front() : batch.logits;
        if (!vectors.row(row).allFinite() || !batch.logits.row(row).allFinite())
            return fail({sample, "The model's output for it is NaN or infinite."});
        m_states[sample] = State::Done;
        m_table.vectors.row(sample) = vectors.row(row);
        m_table.pixelHashes[sample] = batch.pixelHashes[row];
        if (m_table.separateLogits.rows() > 0)
            m_table.separateLogits.row(sample) = batch.logits.row(row);
        if (!m_table.predictions.empty())
            m_table.predictions[sample] = largestColumn(batch.logits, row);
    }

    void moveRow(int sample, int row)
    {
        m_table.keys.append(m_set.dataset->key(sample));
        m_table.labels.push_back(m_set.classOf(m_set.dataset->label(sample)));
        if (row == sample)
            return;
        m_table.vectors.row(row) = m_table.vectors.row(sample);
        m_table.pixelHashes[row] = m_table.pixelHashes[sample];
        if (m_table.separateLogits.rows() > 0)
            m_table.separateLogits.row(row) = m_table.separateLogits.row(sample);
        if (!m_table.predictions.empty())
            m_table.predictions[row] = m_table.predictions[sample];
    }

    const MappedSet &m_set;
    bool m_hasLayer;
    std::vector<State> m_states;
    std::vector<Batch::Failure> m_failures;
    std::int64_t m_covered = 0;
    LatentTable m_table;
};

/// Ready-made vectors are taken for logits only if they explain every prediction and are no probabilities.
bool holdsLogits(const LatentTable &table, int classCount)
{
    if (table.predictions.empty() || table.vectors.cols() != classCount || table.vectors.minCoeff() >= 0)
        return false;
    for (int row = 0; row < table.size(); ++row) {
        if (largestColumn(table.vectors, row) != table.predictions[row])
            return false;
    }
    return true;
}

bool hasSameSkipped(const LatentTable &table, const Dataset &set)
{
    const std::vector<SkippedSample> &listed = set.info().skipped;
    // The samples that failed to decode come after those.
    return std::ssize(table.skipped) == std::ssize(listed) + set.size() - table.size() &&
           std::ranges::equal(listed, table.skipped | std::views::take(listed.size()), {},
                              &SkippedSample::path, &SkippedSample::path);
}

bool hasSameIds(const LatentTable &table, const Dataset &set)
{
    const auto *vectors = dynamic_cast<const VectorDataset *>(&set);
    return !vectors || std::ranges::equal(vectors->ids(), std::views::iota(0UZ, table.ids.size()), {}, {},
                                          [&](std::size_t row) { return table.ids[row]; });
}

} // namespace

int largestColumn(const RowMatrix &matrix, Eigen::Index row)
{
    const std::span values(matrix.row(row).data(), matrix.cols());
    return int(std::ranges::max_element(values) - values.begin());
}

LatentTable extractImages(const MappedSet &set, const Network &network, const ExtractionOptions &options,
                          Progress &progress)
{
    const auto &images = dynamic_cast<const ImageDataset &>(*set.dataset);
    const std::string stage = "Extracting " + set.name;
    TableBuilder builder(set, network.runner->info(), options.keepPredictions);
    for (const Batch &batch : options.headStart)
        builder.add(batch);
    progress.step(stage, builder.covered(), images.size());

    const Stopwatch clock;
    double nextPreview = 0;
    runPipeline(images, builder.waitingSamples(), network, progress, [&](const Batch &batch) {
        builder.add(batch);
        progress.step(stage, builder.covered(), images.size());
        if (const double start = clock.seconds(); options.preview && start >= nextPreview) {
            options.preview(builder.preview());
            // Previews get a tenth of the time at most.
            nextPreview = start + std::max(previewSeconds, 10 * (clock.seconds() - start));
        }
    });
    return builder.finish();
}

LatentTable tableOfVectors(const MappedSet &set, int classCount)
{
    const auto &source = dynamic_cast<const VectorDataset &>(*set.dataset);
    LatentTable table;
    if (set.columnOrder.empty())
        table.vectors = source.vectors();
    else
        table.vectors = source.vectors()(Eigen::placeholders::all, set.columnOrder);
    table.skipped = source.info().skipped;
    for (std::int64_t sample = 0; sample < source.size(); ++sample) {
        table.keys.append(source.key(sample));
        table.labels.push_back(set.classOf(source.label(sample)));
    }
    for (const std::string &id : source.ids())
        table.ids.append(id);
    for (const int prediction : source.predictions())
        table.predictions.push_back(set.classOf(prediction));
    if (std::ranges::count(table.predictions, noClass) == table.size())
        table.predictions.clear();
    table.vectorsAreLogits = holdsLogits(table, classCount);
    return table;
}

bool accountsFor(const LatentTable &table, const Dataset &set)
{
    return hasSameSkipped(table, set) && hasSameIds(table, set);
}

} // namespace latentlens
