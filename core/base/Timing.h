#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace latentlens {

class Stopwatch
{
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - m_start).count(); }
    void restart() { m_start = Clock::now(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point m_start = Clock::now();
};

/// Estimates the rest of a stage from its rate since the stage was first reported.
class TimeLeft
{
public:
    /// "12 s left", or nothing while it is too early to tell.
    std::string update(std::string_view stage, std::int64_t done, std::int64_t total);

private:
    std::string m_stage;
    std::int64_t m_firstDone = 0;
    Stopwatch m_clock;
};

/// "12 s", "3 min" or "1 h 20 min".
std::string roughDuration(double seconds);

} // namespace latentlens
