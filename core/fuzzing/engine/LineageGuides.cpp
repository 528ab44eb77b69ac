#include "core/fuzzing/engine/Guide.h"

#include <algorithm>

namespace latentlens {
namespace {

/// Follows one survivor of each iteration, and starts from a seed only when none is waiting.
class LineageGuide : public Guide
{
public:
    Entry next(RandomStream &random) final
    {
        if (m_waiting.empty())
            return nextSeed(random);
        const Entry entry = m_waiting.back();
        m_waiting.pop_back();
        return entry;
    }

protected:
    virtual Entry nextSeed(RandomStream &random) = 0;

    void followGreatest(float Position::*figure, const Entry &parent, std::span<const Survivor> survivors)
    {
        const Entry *greatest = &parent;
        for (const Survivor &survivor : survivors) {
            if (survivor.entry.position.*figure > greatest->position.*figure)
                greatest = &survivor.entry;
        }
        if (greatest != &parent)
            m_waiting.push_back(*greatest);
    }

    std::vector<Entry> m_waiting; ///< At most one for each iteration of a round.
};

class RandomGuide : public LineageGuide
{
public:
    explicit RandomGuide(std::vector<Entry> seeds)
        : m_seeds(std::move(seeds))
    {
    }

    void learn(const Entry &, std::span<const Survivor> survivors, RandomStream &random) override
    {
        if (!survivors.empty())
            m_waiting.push_back(survivors[random.below(std::uint32_t(survivors.size()))].entry);
    }

    void archive(StateArchive &state) override { state(m_waiting, m_taken); }

private:
    Entry nextSeed(RandomStream &) override { return m_seeds[m_taken++ % m_seeds.size()]; }

    std::vector<Entry> m_seeds;
    std::size_t m_taken = 0;
};

class MarginGuide : public RandomGuide
{
public:
    using RandomGuide::RandomGuide;

    void learn(const Entry &parent, std::span<const Survivor> survivors, RandomStream &) override
    {
        followGreatest(&Position::overlap, parent, survivors);
    }
};

void sortByOverlap(std::vector<Entry> &seeds)
{
    std::ranges::stable_sort(seeds, std::greater(),
                             [](const Entry &seed) { return std::fmax(seed.position.overlap, 0.0F); });
}

/// A failure tells most where the original was confidently right. Those seeds come from the better half, the
/// nearest to it first.
std::vector<Entry> withConfidentAmong(const std::vector<Entry> &sorted)
{
    constexpr std::size_t turn = 4;
    std::vector<Entry> mixed;
    const std::size_t half = (sorted.size() + 1) / 2;
    for (std::size_t doubtful = 0, confident = half; mixed.size() < sorted.size();) {
        const bool isConfidentsTurn =
            doubtful == half || (mixed.size() % turn == turn - 1 && confident < sorted.size());
        mixed.push_back(sorted[isConfidentsTurn ? confident++ : doubtful++]);
    }
    return mixed;
}

class DispersionGuide : public LineageGuide
{
public:
    DispersionGuide(std::vector<Entry> seeds, std::span<const int> labels, const LatentMap &map,
                    bool savesCalls)
        : m_map(map)
        , m_followed(savesCalls ? &Position::overlap : &Position::distance)
        , m_seeds(map.classCount())
        , m_taken(map.classCount())
        , m_spreads(map.classCount())
    {
        sortByOverlap(seeds);
        for (const Entry &seed : savesCalls ? withConfidentAmong(seeds) : seeds) {
            m_seeds[labels[seed.seed]].push_back(seed);
            m_spreads[labels[seed.seed]].add(seed.position.distance);
        }
    }

    void learn(const Entry &parent, std::span<const Survivor> survivors, RandomStream &) override
    {
        followGreatest(m_followed, parent, survivors);
    }

    void noteCase(int label, float distance) override { m_spreads[label].add(distance); }
    void archive(StateArchive &state) override { state(m_waiting, m_taken, m_spreads); }

private:
    /// By the LSCD ratio of the class's seeds and cases together, so a share shrinks as its class spreads.
    double shareOf(std::size_t label) const
    {
        if (m_taken[label] == m_seeds[label].size())
            return 0;
        const double ratio =
            m_spreads[label].sum / double(m_spreads[label].count) / m_map.trainingLscd(int(label));
        return std::isfinite(ratio) && ratio > 0 ? 1 / (ratio * ratio) : 1;
    }

    Entry nextSeed(RandomStream &random) override
    {
        if (std::ranges::equal(m_taken, m_seeds, {}, {}, [](const auto &seeds) { return seeds.size(); }))
            std::ranges::fill(m_taken, 0);
        std::size_t chosen = 0;
        double total = 0;
        for (std::size_t label = 0; label < m_seeds.size(); ++label) {
            const double share = shareOf(label);
            total += share;
            if (share > 0 && random.uniform() * total <= share)
                chosen = label;
        }
        return m_seeds[chosen][m_taken[chosen]++];
    }

    const LatentMap &m_map;
    float Position::*m_followed;
    std::vector<std::vector<Entry>> m_seeds; ///< All three are by class.
    std::vector<std::size_t> m_taken;
    std::vector<ClassSpread> m_spreads;
};

} // namespace

std::unique_ptr<Guide> randomGuide(std::vector<Entry> seeds)
{
    return std::make_unique<RandomGuide>(std::move(seeds));
}

std::unique_ptr<Guide> marginGuide(std::vector<Entry> seeds)
{
    sortByOverlap(seeds);
    return std::make_unique<MarginGuide>(std::move(seeds));
}

std::unique_ptr<Guide> dispersionGuide(std::vector<Entry> seeds, std::span<const int> labels,
                                       const LatentMap &map, bool savesCalls)
{
    return std::make_unique<DispersionGuide>(std::move(seeds), labels, map, savesCalls);
}

} // namespace latentlens
