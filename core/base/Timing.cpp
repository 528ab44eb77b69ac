#include "core/base/Timing.h"

#include <fmt/format.h>

#include <cmath>

namespace latentlens {

std::string TimeLeft::update(std::string_view stage, std::int64_t done, std::int64_t total)
{
    if (stage != m_stage || done < m_firstDone) {
        m_stage = stage;
        m_firstDone = done;
        m_clock.restart();
    }
    const double elapsed = m_clock.seconds();
    if (done >= total || done == m_firstDone || elapsed < 0.3)
        return {};
    return roughDuration(elapsed * double(total - done) / double(done - m_firstDone)) + " left";
}

std::string roughDuration(double seconds)
{
    if (seconds < 90)
        return fmt::format("{:.0f} s", std::ceil(seconds));
    const long minutes = std::lround(seconds / 60);
    return minutes < 60 ? fmt::format("{} min", minutes)
                        : fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

} // namespace latentlens
