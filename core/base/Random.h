#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace latentlens {

/// SplitMix64, keyed by a run's seed and an item's id, so that results do not depend on the thread count.
/// The distributions are written out because the standard library's differ between compilers.
class RandomStream
{
public:
    explicit RandomStream(std::uint64_t seed, std::uint64_t item = 0)
        : m_state(mix(mix(seed + increment) ^ item))
    {
    }

    std::uint64_t next() { return mix(m_state += increment); }

    /// Uniform in [0, bound).
    std::uint32_t below(std::uint32_t bound) { return std::uint32_t(((next() >> 32) * bound) >> 32); }

    /// Uniform in [0, 1).
    double uniform() { return double(next() >> 11) * 0x1p-53; }

    /// Standard normal.
    double normal();

    template <typename T>
    void shuffle(std::span<T> items)
    {
        for (std::size_t i = items.size(); i > 1; --i)
            std::swap(items[i - 1], items[below(std::uint32_t(i))]);
    }

private:
    static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

    static std::uint64_t mix(std::uint64_t value)
    {
        value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
        value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
        return value ^ (value >> 31);
    }

    std::uint64_t m_state;
};

} // namespace latentlens
