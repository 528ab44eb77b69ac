#include "core/extraction/Extraction.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "core/model/Probabilities.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace latentlens {
namespace {

constexpr std::size_t previewValues = 2'000'000;
constexpr std::size_t previewRows = 30'000;
constexpr double previewSeconds = 0.15;

enum class State : std::uint8_t { Waiting, Done, Failed };

/// Puts batches into their samples' rows as they come, and closes the gaps at the end.
class TableBuilder
{
public:
    TableBuilder(const MappedSet &set, const RunnerInfo &runner, const ExtractionOptions &options)
        : m_set(set)
        , m_keepsPredictions(options.keepPredictions)
        , m_states(set.dataset->size(), State::Waiting)
        , m_pixelHashes(m_states.size())
    {
        const bool hasLayer = std::ssize(runner.layerDimensions) > runner.hasFeatures;
        const auto size = std::ssize(m_states);
        m_spaces[Layer].resize(size, hasLayer ? runner.layerDimensions.front() : 0);
        m_spaces[Logits].resize(size, m_keepsPredictions || !hasLayer ? runner.classCount : 0);
        m_spaces[Features].resize(size, runner.hasFeatures ? runner.layerDimensions.back() : 0);
        for (const SampleTable &table : options.earlier) {
            const auto fits = [&](int space) {
                return m_spaces[space].cols() == 0 || spaceOf(table, space).cols() == m_spaces[space].cols();
            };
            for (int row = 0;
                 row < std::ssize(table.pixelHashes) && fits(Layer) && fits(Logits) && fits(Features); ++row)
                m_earlier.try_emplace(table.pixelHashes[row], &table, row);
        }
    }

    std::int64_t covered() const { return m_covered; }
    bool knows(std::uint64_t pixelHash) const { return m_earlier.contains(pixelHash); }

    void add(const Batch &batch)
    {
        for (const Batch::Failure &failure : batch.failures)
            fail(failure);
        for (int row = 0; row < std::ssize(batch.samples); ++row) {
            put(batch.samples[row], batch.pixelHashes[row], [&](int space) {
                return (space == Logits  ? batch.logits
                        : space == Layer ? batch.layers.front()
                                         : batch.layers.back())
                    .row(row);
            });
        }
        for (const auto &[sample, hash] : batch.known) {
            const auto [table, row] = m_earlier.at(hash);
            put(sample, hash, [&](int space) { return spaceOf(*table, space).row(row); });
        }
        m_turnedImages += batch.turnedImages;
        m_covered += batch.covered();
    }

    std::vector<int> samplesThat(State state, std::size_t stride = 1) const
    {
        std::vector<int> samples;
        for (std::size_t sample = 0; sample < m_states.size(); sample += stride) {
            if (m_states[sample] == state)
                samples.push_back(int(sample));
        }
        return samples;
    }

    SampleTable preview() const
    {
        const RowMatrix &latent = m_spaces[m_spaces[Layer].cols() > 0 ? Layer : Logits];
        const std::size_t most = std::min(previewRows, previewValues / latent.cols());
        const std::vector samples = samplesThat(State::Done, m_covered / most + 1);
        SampleTable part = describe(samples);
        part.vectors = RowMatrix(latent(samples, Eigen::placeholders::all));
        return part;
    }

    SampleTable finish()
    {
        const std::vector samples = samplesThat(State::Done);
        SampleTable table = describe(samples);
        std::array<Vectors, SpaceCount> spaces;
        for (int space = 0; space < SpaceCount; ++space) {
            RowMatrix &matrix = m_spaces[space];
            for (int row = 0; row < std::ssize(samples) && std::ssize(samples) < matrix.rows(); ++row)
                matrix.row(row) = matrix.row(samples[row]);
            matrix.conservativeResize(std::ssize(samples), Eigen::NoChange);
            if (matrix.cols() > 0)
                spaces[space] = std::move(matrix);
        }
        table.vectors = spaces[spaces[Layer].cols() > 0 ? Layer : Logits];
        table.logits = m_keepsPredictions ? spaces[Logits] : Vectors();
        table.features = spaces[Features];
        table.turnedImages = m_turnedImages;

        std::ranges::sort(m_failures, {}, &Batch::Failure::sample);
        table.skipped = m_set.dataset->info().skipped;
        for (const Batch::Failure &failure : m_failures)
            table.skipped.push_back({m_set.dataset->key(failure.sample), failure.reason});
        if (samples.empty())
            throw Error(Error::Kind::Input, m_set.dataset->info().path,
                        fmt::format("None of its {} gave a latent vector. The last was {}: {}",
                                    counted(m_covered, "image"), table.skipped.back().path,
                                    table.skipped.back().reason),
                        "Check the images, the model and the preprocessing.");
        return table;
    }

private:
    /// One that is not kept has no columns.
    enum Space { Layer, Logits, Features, SpaceCount };

    static const Vectors &spaceOf(const SampleTable &table, int space)
    {
        return space == Features                            ? table.features
               : space == Logits && table.logits.rows() > 0 ? table.logits
                                                            : table.vectors;
    }

    void fail(Batch::Failure failure)
    {
        m_states[failure.sample] = State::Failed;
        m_failures.push_back(std::move(failure));
    }

    void put(int sample, std::uint64_t pixelHash, const auto &rowIn)
    {
        for (int space = 0; space < SpaceCount; ++space) {
            if (m_spaces[space].cols() == 0)
                continue;
            m_spaces[space].row(sample) = rowIn(space);
            if (!m_spaces[space].row(sample).allFinite())
                return fail({sample, "The model's output for it is NaN or infinite."});
        }
        m_states[sample] = State::Done;
        m_pixelHashes[sample] = pixelHash;
    }

    /// All of their rows but the vectors.
    SampleTable describe(std::span<const int> samples) const
    {
        SampleTable table;
        for (const int sample : samples) {
            table.keys.append(m_set.dataset->key(sample));
            table.labels.push_back(m_set.classOf(m_set.dataset->label(sample)));
            table.pixelHashes.push_back(m_pixelHashes[sample]);
            if (m_keepsPredictions)
                table.predictions.push_back(largestColumn(m_spaces[Logits], sample));
        }
        return table;
    }

    const MappedSet &m_set;
    bool m_keepsPredictions;
    std::vector<State> m_states;
    std::vector<std::uint64_t> m_pixelHashes;
    std::array<RowMatrix, SpaceCount> m_spaces;
    std::unordered_map<std::uint64_t, std::pair<const SampleTable *, int>> m_earlier;
    std::vector<Batch::Failure> m_failures;
    std::int64_t m_covered = 0;
    std::int64_t m_turnedImages = 0;
};

bool explainsPredictions(const RowsView &scores, const SampleTable &table, int classCount)
{
    if (table.predictions.empty() || scores.rows() != table.size() || scores.cols() != classCount ||
        !scores.allFinite())
        return false;
    return std::ranges::all_of(std::views::iota(0, table.size()),
                               [&](int row) { return largestColumn(scores, row) == table.predictions[row]; });
}

/// The logarithms of probabilities differ from the logits by a constant in each row, which no score sees.
Vectors asLogits(RowMatrix scores)
{
    const std::span values(scores.data(), scores.size());
    if (lookLikeProbabilities(values, scores.cols()))
        takeLogarithms(values, scores.cols());
    return scores;
}

} // namespace

int largestColumn(const RowsView &matrix, Eigen::Index row)
{
    const std::span values(matrix.row(row).data(), matrix.cols());
    return int(std::ranges::max_element(values) - values.begin());
}

SampleTable extractImages(const MappedSet &set, const Network &network, const ExtractionOptions &options,
                          Progress &progress)
{
    const auto &images = dynamic_cast<const ImageDataset &>(*set.dataset);
    const std::string stage = "Extracting " + set.name;
    TableBuilder builder(set, network.runner->info(), options);
    for (const Batch &batch : options.headStart)
        builder.add(batch);
    progress.step(stage, builder.covered(), images.size());

    const Stopwatch clock;
    double nextPreview = 0;
    const auto store = [&](const Batch &batch) {
        builder.add(batch);
        progress.step(stage, builder.covered(), images.size());
        if (const double start = clock.seconds(); options.preview && start >= nextPreview) {
            options.preview(builder.preview());
            // Previews get a tenth of the time at most.
            nextPreview = start + std::max(previewSeconds, 10 * (clock.seconds() - start));
        }
    };
    runPipeline(images, builder.samplesThat(State::Waiting), network, progress, store,
                [&](std::uint64_t hash) { return builder.knows(hash); });
    return builder.finish();
}

SampleTable tableOfVectors(const MappedSet &set, int classCount)
{
    const auto &source = dynamic_cast<const VectorDataset &>(*set.dataset);
    SampleTable table;
    if (set.columnOrder.empty())
        table.vectors = source.vectors();
    else
        table.vectors = RowMatrix(source.vectors()(Eigen::placeholders::all, set.columnOrder));
    table.skipped = source.info().skipped;
    for (std::int64_t sample = 0; sample < source.size(); ++sample) {
        table.keys.append(source.key(sample));
        table.labels.push_back(set.classOf(source.label(sample)));
    }
    for (const int prediction : source.predictions())
        table.predictions.push_back(set.classOf(prediction));
    if (std::ranges::count(table.predictions, noClass) == table.size())
        table.predictions.clear();
    // They are taken for logits only if they are no probabilities.
    if (explainsPredictions(table.vectors, table, classCount) && table.vectors.minCoeff() < 0)
        table.logits = table.vectors;
    return table;
}

void addSourceColumns(SampleTable &table, const MappedSet &set, int classCount)
{
    const Dataset &source = *set.dataset;
    // The rows keep the set's order, without the images that failed.
    std::vector<int> samples;
    for (int sample = 0;
         sample < source.size() && std::ssize(samples) < table.size() && !source.info().metadata.empty();
         ++sample) {
        if (source.key(sample) == table.keys[samples.size()])
            samples.push_back(sample);
    }
    for (SampleColumn column : source.info().metadata) {
        while (findColumn(table.columns, column.name))
            column.name += " (table)";
        table.columns.push_back(column.rows(samples));
    }
    if (const auto *vectors = dynamic_cast<const VectorDataset *>(&source)) {
        for (const std::string &id : vectors->ids())
            table.ids.append(id);
        if (explainsPredictions(vectors->scores(), table, classCount))
            table.logits = asLogits(vectors->scores());
    }
}

bool accountsFor(const SampleTable &table, const Dataset &set)
{
    const std::vector<SkippedSample> &listed = set.info().skipped;
    // The samples that failed to decode come after those.
    return std::ssize(table.skipped) == std::ssize(listed) + set.size() - table.size() &&
           std::ranges::equal(listed, table.skipped | std::views::take(listed.size()), {},
                              &SkippedSample::path, &SkippedSample::path);
}

} // namespace latentlens
