#include "core/fuzzing/engine/Prober.h"

#include "core/data/transforms/Similarity.h"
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
    entries.reserve(parents.size() * candidatesPerIteration);
    images.reserve(entries.capacity());
    for (int i = 0; i < std::ssize(parents); ++i)
        makeCandidates(parents[i], firstIteration + i, probes[i], entries, images);

    const Answers answers(m_classifier.classify(images), m_target);
    for (int row = 0; Probe &probe : probes) {
        probe.correct.reserve(probe.candidates);
        for (const int end = row + probe.candidates; row < end; ++row)
            judge(entries[row], images[row], answers, row, probe);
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
    probe.candidates = candidatesPerIteration;
    probe.canGrow = open.size() > 1 && parent.depth + 1 < mostSteps;

    const cv::Mat image = applyRecipe(probe.original, parent.recipe());
    RandomStream random = streamFor(m_settings.seed, iteration, Draw::Candidates);
    for (int i = 0; i < candidatesPerIteration; ++i) {
        Entry &entry = entries.emplace_back(parent);
        Step &step = entry.steps[entry.depth++];
        step.transformation = open[random.below(std::uint32_t(open.size()))];
        step.severity = std::uint8_t(1 + random.below(m_settings.maxSeverity));
        step.key = infoOf(step.transformation).isRandom ? std::uint32_t(random.next()) : 0;
        images.push_back(applyStep(image, step));
    }
}

void Prober::judge(const Entry &entry, const cv::Mat &image, const Answers &answers, int row,
                   Probe &probe) const
{
    const std::span logits = rowOf(answers.batch.logits, row);
    const std::span latent = rowOf(answers.latents, row);
    const int prediction = clearPrediction(logits);
    const int label = m_seeds.labels[entry.seed];
    if (prediction == noClass ||
        !std::ranges::all_of(latent, [](float value) { return std::isfinite(value); }))
        return;
    if (m_settings.minSimilarity > 0 &&
        structuralSimilarity(probe.original, image) < m_settings.minSimilarity)
        return;
    if (prediction == label) {
        Probe::Correct &correct = probe.correct.emplace_back(entry, newItems(answers, row));
        if (probe.canGrow && m_settings.criterion == FuzzCriterion::Dispersion)
            correct.entry.position = m_target.map.position(latent, label);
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
    found->details.recipe.assign_range(entry.recipe());
    found->details.top = {{prediction}};
    found->details.label = label;
    found->image = image;
    found->logits.assign_range(logits);
    if (m_target.latentLayer)
        found->latent.assign_range(latent);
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
