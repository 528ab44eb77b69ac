#include "core/extraction/Trial.h"

#include "core/base/Error.h"
#include "core/base/Random.h"
#include "core/base/Text.h"
#include "core/extraction/Extraction.h"
#include "core/model/PreprocessingPresets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

constexpr std::size_t trialSize = 200;
constexpr std::size_t screeningSize = 32;
constexpr std::size_t finalists = 4;

/// A seeded reservoir sample, so the memory does not depend on the set's size.
std::vector<int> drawSamples(const Dataset &set, std::size_t count, const std::function<bool(int)> &wanted)
{
    RandomStream random(0);
    std::vector<int> chosen;
    std::uint32_t seen = 0;
    for (int sample = 0; sample < set.size(); ++sample) {
        if (!wanted(sample))
            continue;
        if (++seen <= count)
            chosen.push_back(sample);
        else if (const std::uint32_t slot = random.below(seen); slot < count)
            chosen[slot] = sample;
    }
    return chosen;
}

/// Where the maps disagree on a few classes only, a plain sample could miss them.
std::vector<int> trialSamples(const Dataset &set, std::span<const ClassMap> maps)
{
    const auto disputed = [&](int sample) {
        const int label = set.label(sample);
        return label != noClass && std::ranges::any_of(maps, [&](const ClassMap &map) {
                   return map.classOfLabel[0][label] != maps[0].classOfLabel[0][label];
               });
    };
    std::vector<int> samples = drawSamples(set, trialSize, [](int) { return true; });
    if (maps.size() > 1 && std::ranges::count_if(samples, disputed) < std::ptrdiff_t(screeningSize)) {
        const auto unseen = [&](int sample) {
            return disputed(sample) && !std::ranges::contains(samples, sample);
        };
        samples.append_range(drawSamples(set, screeningSize, unseen));
    }
    RandomStream(1).shuffle(std::span(samples));
    return samples;
}

struct Alternative
{
    std::string title;
    Preprocessing preprocessing;
    double accuracy = 0;
};

/// Where accuracy cannot choose, the earlier one is the likelier.
std::vector<PreprocessingPreset> presetsByLikelihood(const Preprocessing &current,
                                                     const std::optional<Preprocessing> &stated)
{
    std::vector<PreprocessingPreset> presets = preprocessingPresets();
    std::ranges::stable_sort(presets, {}, [&](const PreprocessingPreset &preset) {
        return std::tuple(preset.preprocessing.shape != current.shape, preset.name != "imagenet",
                          preset.preprocessing.scale != 1);
    });
    if (std::ranges::any_of(current.mean, [](double value) { return value > 1; })) {
        presets.insert(presets.begin(), {"", "pixels in 0..255", current});
        presets.front().preprocessing.scale = 255;
    }
    presets.insert(presets.begin(), {"", "the same normalisation", current});
    if (stated)
        presets.insert(presets.begin(), {"", "the model's own normalisation", *stated});
    return presets;
}

std::vector<Alternative> commonAlternatives(const Preprocessing &current,
                                            const std::optional<Preprocessing> &stated)
{
    std::vector<Alternative> alternatives;
    for (const PreprocessingPreset &preset : presetsByLikelihood(current, stated)) {
        if (std::ssize(preset.preprocessing.mean) > current.shape.channels)
            continue;
        for (const auto colour : {Preprocessing::Colour::Rgb, Preprocessing::Colour::Bgr}) {
            Preprocessing changed = current;
            changed.scale = preset.preprocessing.scale;
            changed.mean = preset.preprocessing.mean;
            changed.deviation = preset.preprocessing.deviation;
            if (current.shape.channels == 3)
                changed.colour = colour;
            const char *order = colour == Preprocessing::Colour::Bgr ? " in BGR order" : " in RGB order";
            if (changed != current &&
                !std::ranges::contains(alternatives, changed, &Alternative::preprocessing))
                alternatives.push_back({(preset.name.empty() ? preset.title : "the preset " + preset.name) +
                                            (changed.colour != current.colour ? order : ""),
                                        changed});
        }
    }
    return alternatives;
}

std::map<std::string, std::string> flagsFor(const Preprocessing &wanted, const Preprocessing &current)
{
    const auto list = [](const std::vector<double> &values, const char *neutral) {
        return values.empty() ? std::string(neutral) : fmt::format("{}", fmt::join(values, ","));
    };
    std::map<std::string, std::string> flags{{"mean", list(wanted.mean, "0")},
                                             {"std", list(wanted.deviation, "1")}};
    if (wanted.scale != current.scale)
        flags["scale"] = fmt::format("{}", wanted.scale);
    if (wanted.colour != current.colour)
        flags["colour"] = wanted.colour == Preprocessing::Colour::Bgr ? "bgr" : "rgb";
    return flags;
}

std::string adviceOn(const std::vector<Alternative> &best, double current)
{
    std::string advice =
        fmt::format("The preprocessing looks wrong. The trial run is {:.0f}% right, but {:.0f}% with {}.",
                    100 * current, 100 * best[0].accuracy, best[0].title);
    std::vector<std::string> others;
    for (const Alternative &other : std::span(best).subspan(1))
        others.push_back(other.title);
    if (!others.empty())
        advice += fmt::format(" Accuracy cannot tell that from {}, yet every distance depends on it: check "
                              "how the model was trained.",
                              join(others, " or "));
    return advice;
}

} // namespace

bool isFarBetter(double alternative, double accuracy)
{
    const double gain = alternative - accuracy;
    return gain >= 0.15 || (gain >= 0.08 && gain >= (1 - accuracy) / 2);
}

Trial::Trial(std::shared_ptr<const ImageDataset> training, Network network, std::span<const ClassMap> maps,
             Progress &progress)
    : m_training(std::move(training))
    , m_network(std::move(network))
    , m_samples(trialSamples(*m_training, maps))
{
    std::int64_t done = 0;
    runPipeline(*m_training, m_samples, m_network, progress, [&](const Batch &batch) {
        m_batches.push_back(batch);
        collect(batch, m_answers);
        progress.step("Trial run", done += batch.covered(), std::ssize(m_samples));
    });
}

void Trial::collect(const Batch &batch, std::vector<Answer> &answers) const
{
    for (int row = 0; row < std::ssize(batch.samples); ++row) {
        if (const int label = m_training->label(batch.samples[row]); label != noClass)
            answers.push_back({label, largestColumn(batch.logits, row)});
    }
}

std::vector<SkippedSample> Trial::skipped() const
{
    std::vector<SkippedSample> skipped;
    for (const Batch &batch : m_batches) {
        for (const Batch::Failure &failure : batch.failures)
            skipped.push_back({m_training->key(failure.sample), failure.reason});
    }
    std::ranges::sort(skipped, {}, &SkippedSample::path);
    return skipped;
}

double Trial::accuracy(const ClassMap &map, std::span<const Answer> answers)
{
    const auto right = [&](const Answer &answer) {
        return map.classOfLabel[0][answer.label] == answer.prediction;
    };
    return answers.empty() ? std::nan("")
                           : double(std::ranges::count_if(answers, right)) / double(answers.size());
}

/// A sign test, on the images that one map has right and the other wrong.
bool Trial::beats(const ClassMap &map, const ClassMap &other) const
{
    double wins = 0;
    double losses = 0;
    for (const Answer &answer : m_answers) {
        const bool ours = map.classOfLabel[0][answer.label] == answer.prediction;
        const bool theirs = other.classOfLabel[0][answer.label] == answer.prediction;
        wins += ours && !theirs;
        losses += theirs && !ours;
    }
    return wins >= 4 && wins >= 4 * losses && wins - losses >= 2 * std::sqrt(wins + losses);
}

const ClassMap &Trial::choose(std::span<const ClassMap> maps) const
{
    // Numbered folders with gaps fit the outputs as they are. Sorting them has to earn its place.
    const auto best = std::ranges::find_if(maps, [&](const ClassMap &map) {
        return std::ranges::all_of(maps, [&](const ClassMap &other) {
            return &other == &map || beats(map, other) ||
                   (!map.needsProof && other.needsProof && !beats(other, map));
        });
    });
    if (best == maps.end()) {
        std::vector<std::string> results;
        std::vector<std::string> flags;
        for (const ClassMap &map : maps) {
            results.push_back(
                fmt::format("{:.0f}% right {}", 100 * accuracy(map), classOrderDescription(map.order)));
            flags.push_back(fmt::format("--class-order {}", classOrderName(map.order)));
        }
        throw Error(
            Error::Kind::Input, m_training->info().path,
            fmt::format("Its classes can be put in more than one order, and the trial run cannot tell which "
                        "the model learnt: {}.",
                        join(results, "; ")),
            fmt::format("Check the preprocessing, then choose {}, or list the classes with --classes.",
                        join(flags, " or ")));
    }
    const int named = int(std::ranges::max(best->classOfLabel[0])) + 1;
    const auto beyond = [&](const Answer &answer) { return answer.prediction >= named; };
    if (best->needsProof && (!(accuracy(*best) >= 0.5) || std::ranges::any_of(m_answers, beyond)))
        throw Error(
            Error::Kind::Input, m_training->info().path,
            fmt::format("It names {} but the model has {}, and the trial run shows that they are not simply "
                        "the first ones.",
                        counted(named, "class", "classes"), counted(std::ssize(best->names), "output")),
            "List all the model's classes, in the order of its outputs, with --classes. If the model only "
            "gives features, add --no-predictions.");
    return *best;
}

std::vector<Trial::Answer> Trial::ask(const Preprocessing &preprocessing, std::span<const int> samples,
                                      Progress &progress) const
{
    std::vector<Answer> answers;
    runPipeline(*m_training, samples, {m_network.runner, preprocessing}, progress,
                [&](const Batch &batch) { collect(batch, answers); });
    return answers;
}

std::optional<Finding> Trial::betterPreprocessing(const ClassMap &map,
                                                  const std::optional<Preprocessing> &stated,
                                                  Progress &progress) const
{
    const double current = accuracy(map);
    if (!(current < doubtfulAccuracy))
        return std::nullopt;

    // All are screened on a few images, and only the best get the whole trial.
    std::vector<Alternative> alternatives = commonAlternatives(m_network.preprocessing, stated);
    const std::int64_t steps = std::ssize(alternatives) + std::int64_t(finalists);
    std::int64_t done = 0;
    const auto rank = [&](std::span<const int> samples) {
        for (Alternative &alternative : alternatives) {
            progress.step("Trying other preprocessing", done++, steps);
            try {
                alternative.accuracy = accuracy(map, ask(alternative.preprocessing, samples, progress));
            } catch (const Error &) {
                progress.checkpoint();
                alternative.accuracy = 0; // A model that takes bytes refuses values outside their range.
            }
        }
    };
    const auto keepBest = [&](double least, double tolerance) {
        for (const Alternative &alternative : alternatives)
            least = std::fmax(least, alternative.accuracy - tolerance);
        std::erase_if(alternatives,
                      [&](const Alternative &alternative) { return !(alternative.accuracy > least); });
        alternatives.resize(std::min(finalists, alternatives.size()));
    };
    const std::span screening = std::span(m_samples).first(std::min(screeningSize, m_samples.size()));
    rank(screening);
    keepBest(accuracy(map, ask(m_network.preprocessing, screening, progress)) + 0.05, 0.07);
    rank(m_samples);
    keepBest(current, 0.02);
    if (alternatives.empty() || !isFarBetter(alternatives[0].accuracy, current))
        return std::nullopt;
    return Finding{Finding::Severity::Warning, "better-preprocessing", adviceOn(alternatives, current),
                   flagsFor(alternatives[0].preprocessing, m_network.preprocessing)};
}

} // namespace latentlens
