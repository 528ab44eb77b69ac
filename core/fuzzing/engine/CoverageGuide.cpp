#include "core/fuzzing/engine/Guide.h"

#include <algorithm>

namespace latentlens {
namespace {

/// Beside the seeds. Past it, each new entry takes the place of the oldest.
constexpr std::size_t mostQueued = 50'000;
/// By how often an entry has been fuzzed.
constexpr std::array chances{0.8, 0.6, 0.4, 0.2};

class CoverageGuide : public Guide
{
public:
    explicit CoverageGuide(std::vector<Entry> seeds)
        : m_seedCount(seeds.size())
        , m_queue(std::move(seeds))
        , m_turns(m_seedCount)
    {
    }

    Entry next(RandomStream &random) override
    {
        for (;;) {
            const std::size_t place = m_cursor < m_queue.size() ? m_cursor : 0;
            m_cursor = place + 1;
            if (random.uniform() < chances[m_turns[place]]) {
                m_turns[place] = std::uint8_t(std::min<std::size_t>(m_turns[place] + 1, chances.size() - 1));
                return m_queue[place];
            }
        }
    }

    void learn(const Entry &, std::span<const Survivor> survivors, RandomStream &) override
    {
        for (const Survivor &survivor : survivors) {
            if (!survivor.addsCoverage)
                continue;
            const std::size_t place = m_seedCount + m_queuedEver++ % mostQueued;
            m_queue.resize(std::max(m_queue.size(), place + 1));
            m_turns.resize(m_queue.size());
            m_queue[place] = survivor.entry;
            m_turns[place] = 0;
        }
    }

    void archive(StateArchive &state) override { state(m_queue, m_turns, m_cursor, m_queuedEver); }

private:
    std::size_t m_seedCount;
    std::vector<Entry> m_queue;
    std::vector<std::uint8_t> m_turns;
    std::size_t m_cursor = 0;
    std::size_t m_queuedEver = 0;
};

} // namespace

std::unique_ptr<Guide> coverageGuide(std::vector<Entry> seeds)
{
    return std::make_unique<CoverageGuide>(std::move(seeds));
}

} // namespace latentlens
