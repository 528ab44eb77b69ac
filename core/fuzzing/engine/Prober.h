#pragma once

#include "core/fuzzing/engine/Classifier.h"
#include "core/fuzzing/engine/FuzzSettings.h"
#include "core/fuzzing/engine/Guide.h"
#include "core/store/Finds.h"

#include <unordered_set>

namespace latentlens {

struct FuzzTarget
{
    Network network;
    /// Positions among the runner's layers. Without a latent layer, the logits are the latent space.
    std::optional<int> latentLayer;
    std::vector<int> neuronLayers;
    NeuronRanges ranges;
    LatentMap map;
};

/// Correctly classified images. There is at least one, and the functions are called from any thread.
struct Seeds
{
    std::vector<int> labels;
    std::function<std::span<const float>(int seed)> latent;
    std::function<cv::Mat(int seed)> image; ///< As workingImage() gives it.
    std::function<Original(int seed)> describe;
};

/// What a campaign has met so far.
struct Known
{
    std::vector<std::uint64_t> coveredBits;
    std::unordered_set<std::uint64_t> failures;

    static std::uint64_t failure(int seed, int prediction)
    {
        return std::uint64_t(seed) << 32 | unsigned(prediction);
    }
    bool covers(std::int64_t item) const { return coveredBits[item / 64] >> (item % 64) & 1; }
};

/// What came of one iteration.
struct Probe
{
    struct Correct
    {
        Entry entry;
        std::vector<std::int64_t> newItems;
        int row = 0; ///< In its batch.
    };

    int candidates = 0;
    int bisections = 0; ///< Further calls of the model.
    int failures = 0;
    bool canGrow = false; ///< Whether its candidates could take a further step.
    cv::Mat original;
    std::vector<Correct> correct;
    std::vector<FoundCase> cases; ///< The mildest for each wrong class that was not known for this seed.
};

/// Makes and runs candidates. It changes nothing, so that threads can share it.
class Prober
{
public:
    /// All four must outlive it.
    Prober(const FuzzTarget &target, const Seeds &seeds, const FuzzSettings &settings, const Known &known);

    int batchSize() const { return m_classifier.info().batchSize; }
    /// One iteration for each entry, in one batch.
    std::vector<Probe> probe(std::span<const Entry> parents, std::int64_t firstIteration) const;
    /// The items that are not covered yet, and that these seeds cover as they are.
    std::vector<std::int64_t> itemsOfSeeds(int first, int count) const;

private:
    struct Answers;

    void makeCandidates(const Entry &parent, std::int64_t iteration, Probe &probe,
                        std::vector<Entry> &entries, std::vector<cv::Mat> &images) const;
    bool isFaithful(const cv::Mat &original, std::span<const Step> recipe, const cv::Mat &image) const;
    bool isSimilar(const cv::Mat &original, const cv::Mat &image) const;
    /// Lowers each step of each case to the mildest severity that still gets its wrong class.
    void bisect(std::span<Probe> probes) const;
    void judge(const Entry &entry, const cv::Mat &image, const Answers &answers, int row, Probe &probe) const;
    void placeSurvivors(const Answers &answers, Probe &probe) const;
    std::vector<std::int64_t> newItems(const Answers &answers, int row) const;

    const FuzzTarget &m_target;
    const Seeds &m_seeds;
    const FuzzSettings &m_settings;
    const Known &m_known;
    Classifier m_classifier;
};

/// The uses of a campaign's random numbers. Each has a stream of its own for each iteration.
enum class Draw { Candidates, Parent, Survivor, SeedOrder };

inline RandomStream streamFor(std::uint64_t seed, std::int64_t iteration, Draw draw)
{
    return RandomStream(seed, 4 * std::uint64_t(iteration) + std::uint64_t(draw));
}

} // namespace latentlens
