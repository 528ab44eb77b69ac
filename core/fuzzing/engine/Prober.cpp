#include "core/fuzzing/engine/Prober.h"

#include "core/data/transforms/Fidelity.h"
#include "core/data/transforms/Similarity.h"
#include "core/fuzzing/engine/Bisection.h"
#include "core/metrics/CoverageItems.h"

#include <algorithm>

namespace latentlens {

struct Prober::Answers
{
    Answers(Batch answered, const FuzzTarget &target)
        : batch(std::move(answered))
        , latents(target.latentLayer ? batch.layers[*target.latentLayer] : batch.logits)
    {
        for (const int index : target.neuronLayers) {
            const RowMatrix &layer = batch.layers[index];
            neurons.push_back({std::span(layer.data(), layer.size()), int(layer.cols())});
        }
    }

    Batch batch;
    const RowMatrix &latents;
    std::vector<LayerBlock> neurons;

    /// NoClass where it is too close to tell, or the latent vector is not finite.
    int prediction(int row) const
    {
        return latents.row(row).allFinite() ? clearPrediction(rowOf(batch.logits, row)) : noClass;
    }

    void describe(FoundCase &found, std::span<const Step> recipe, const cv::Mat &image, int row) const
    {
        found.details.recipe.assign_range(recipe);
        found.image = image;
        found.logits.assign_range(rowOf(batch.logits, row));
        if (&latents != &batch.logits)
            found.latent.assign_range(rowOf(latents, row));
    }
};

Prober::Prober(const FuzzTarget &target, const Seeds &seeds, const FuzzSettings &settings, const Known &known)
    : m_target(target)
    , m_seeds(seeds)
    , m_settings(settings)
    , m_known(known)
    , m_classifier(target.network)
{
}

std::vector<Probe> Prober::probe(std::span<const Entry> parents, std::int64_t firstIteration) const
{
    std::vector<Probe> probes(parents.size());
    std::vector<Entry> entries;
    std::vector<cv::Mat> images;
    entries.reserve(parents.size() * m_settings.mostCandidates());
    images.reserve(entries.capacity());
    for (int i = 0; i < std::ssize(parents); ++i)
        makeCandidates(parents[i], firstIteration + i, probes[i], entries, images);
    if (images.empty())
        return probes;

    const Answers answers(m_classifier.classify(images), m_target);
    for (int row = 0; Probe &probe : probes) {
        probe.correct.reserve(probe.candidates);
        for (const int end = row + probe.candidates; row < end; ++row)
            judge(entries[row], images[row], answers, row, probe);
        if (probe.canGrow)
            placeSurvivors(answers, probe);
    }
    if (m_settings.savesCalls)
        bisect(probes);
    for (Probe &probe : probes) {
        for (FoundCase &found : probe.cases) {
            found.details.top = topClasses(found.logits);
            found.details.similarity = float(structuralSimilarity(probe.original, found.image));
        }
    }
    return probes;
}

void Prober::makeCandidates(const Entry &parent, std::int64_t iteration, Probe &probe,
                            std::vector<Entry> &entries, std::vector<cv::Mat> &images) const
{
    probe.original = m_seeds.image(parent.seed);
    std::vector<Transformation> open = m_settings.transformations;
    std::erase_if(open, [&](Transformation transformation) {
        return std::ranges::contains(parent.recipe(), transformation, &Step::transformation) ||
               (infoOf(transformation).needsColour && probe.original.channels() == 1);
    });
    if (open.empty())
        return;
    probe.canGrow = open.size() > 1 && parent.depth + 1 < mostSteps;

    const cv::Mat image = applyRecipe(probe.original, parent.recipe());
    RandomStream random = streamFor(m_settings.seed, iteration, Draw::Candidates);
    const auto drawSeverity = [&] { return std::uint8_t(1 + random.below(m_settings.maxSeverity)); };
    const auto drawKey = [&](Transformation transformation) {
        return infoOf(transformation).isRandom ? std::uint32_t(random.next()) : 0;
    };
    // Most steps move nothing, and so share one reference.
    const std::optional shared =
        m_settings.minFidelity > 0
            ? std::optional<FidelityReference>(movedAsBy(probe.original, parent.recipe()))
            : std::nullopt;
    const auto offer = [&](Step step) {
        Entry entry = parent;
        entry.steps[entry.depth++] = step;
        cv::Mat changed = applyStep(image, step);
        if (shared && !infoOf(step.transformation).isGeometric
                ? shared->fidelityOf(changed) < m_settings.minFidelity
                : !isFaithful(probe.original, entry.recipe(), changed))
            return false;
        entries.push_back(entry);
        images.push_back(std::move(changed));
        ++probe.candidates;
        return true;
    };
    if (m_settings.savesCalls) {
        // Strong steps fail most often, and bisection makes them mild again.
        for (const Transformation transformation : open) {
            Step step{transformation, std::max(drawSeverity(), drawSeverity()), drawKey(transformation)};
            while (step.severity > 0 && !offer(step))
                --step.severity;
        }
        return;
    }
    constexpr int mostDraws = 5 * candidatesPerIteration;
    for (int draw = 0; draw < mostDraws && probe.candidates < candidatesPerIteration; ++draw) {
        const Transformation transformation = open[random.below(std::uint32_t(open.size()))];
        offer({transformation, drawSeverity(), drawKey(transformation)});
    }
}

bool Prober::isFaithful(const cv::Mat &original, std::span<const Step> recipe, const cv::Mat &image) const
{
    return m_settings.minFidelity == 0 || recipeFidelity(original, recipe, image) >= m_settings.minFidelity;
}

bool Prober::isSimilar(const cv::Mat &original, const cv::Mat &image) const
{
    return m_settings.minSimilarity == 0 || structuralSimilarity(original, image) >= m_settings.minSimilarity;
}

void Prober::bisect(std::span<Probe> probes) const
{
    struct Search
    {
        Probe *probe;
        FoundCase *found;
        Bisection bisection;
    };
    std::vector<Search> searches;
    for (Probe &probe : probes) {
        for (FoundCase &found : probe.cases)
            searches.push_back({&probe, &found, Bisection(found.details.recipe)});
    }
    // All cases take their steps together, so that the model gets batches.
    for (;;) {
        std::erase_if(searches, [](const Search &search) { return search.bisection.isDone(); });
        if (searches.empty())
            return;
        std::vector<cv::Mat> images;
        std::vector<Search *> asking;
        for (Search &search : searches) {
            const cv::Mat &original = search.probe->original;
            const Recipe trial = search.bisection.trial();
            if (cv::Mat image = applyRecipe(original, trial);
                isFaithful(original, trial, image) && isSimilar(original, image)) {
                images.push_back(std::move(image));
                asking.push_back(&search);
            } else {
                search.bisection.learn(false);
            }
        }
        if (images.empty())
            continue;
        const Answers answers(m_classifier.classify(images), m_target);
        for (int row = 0; Search *search : asking) {
            const bool fails = answers.prediction(row) == search->found->details.prediction();
            if (fails)
                answers.describe(*search->found, search->bisection.trial(), images[row], row);
            search->bisection.learn(fails);
            ++search->probe->bisections;
            ++row;
        }
    }
}

void Prober::judge(const Entry &entry, const cv::Mat &image, const Answers &answers, int row,
                   Probe &probe) const
{
    const int prediction = answers.prediction(row);
    const int label = m_seeds.labels[entry.seed];
    if (prediction == noClass || !isSimilar(probe.original, image))
        return;
    if (prediction == label) {
        probe.correct.emplace_back(entry, newItems(answers, row), row);
        return;
    }

    ++probe.failures;
    if (m_known.failures.contains(Known::failure(entry.seed, prediction)))
        return;
    auto found = std::ranges::find(probe.cases, prediction,
                                   [](const FoundCase &other) { return other.details.prediction(); });
    if (found == probe.cases.end())
        found = probe.cases.emplace(found);
    else if (totalSeverity(found->details.recipe) <= totalSeverity(entry.recipe()))
        return;
    found->details.top = {{prediction}};
    found->details.label = label;
    answers.describe(*found, entry.recipe(), image, row);
}

void Prober::placeSurvivors(const Answers &answers, Probe &probe) const
{
    for (Probe::Correct &correct : probe.correct) {
        const int seed = correct.entry.seed;
        // Steering towards a class that this seed has been taken for would only find a repeat.
        const auto isFound = [&](int other) {
            return m_settings.savesCalls &&
                   (m_known.failures.contains(Known::failure(seed, other)) ||
                    std::ranges::contains(probe.cases, other,
                                          [](const FoundCase &found) { return found.details.prediction(); }));
        };
        if (m_settings.criterion == FuzzCriterion::Dispersion)
            correct.entry.position =
                m_target.map.position(rowOf(answers.latents, correct.row), m_seeds.labels[seed], isFound);
        if (m_settings.criterion == FuzzCriterion::Margin)
            correct.entry.position.overlap =
                runnerUpOdds(topClasses(rowOf(answers.batch.logits, correct.row)));
    }
}

std::vector<std::int64_t> Prober::newItems(const Answers &answers, int row) const
{
    const std::optional criterion = m_settings.neuronCriterion();
    if (!criterion)
        return {};
    thread_local std::vector<std::int64_t> items;
    items.clear();
    appendCoveredItems(*criterion, m_target.ranges, m_settings.coverage, answers.neurons, row, items);
    std::erase_if(items, [&](std::int64_t item) { return m_known.covers(item); });
    return items;
}

std::vector<std::int64_t> Prober::itemsOfSeeds(int first, int count) const
{
    std::vector<cv::Mat> images(count);
    for (int i = 0; i < count; ++i)
        images[i] = m_seeds.image(first + i);
    const Answers answers(m_classifier.classify(images), m_target);
    std::vector<std::int64_t> items;
    for (int row = 0; row < count; ++row)
        items.append_range(newItems(answers, row));
    return items;
}

} // namespace latentlens
