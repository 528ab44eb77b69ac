#pragma once

#include <cstdint>
#include <string_view>

namespace latentlens {

/// How long work shows where it is, and how it is paused or stopped. This base does neither.
/// Both calls are cheap and may come from any thread.
class Progress
{
public:
    virtual ~Progress() = default;

    /// A total of 0 means that it is not known.
    virtual void report(std::string_view /*stage*/, std::int64_t /*done*/, std::int64_t /*total*/) {}

    /// Blocks while the work is paused, and throws Error::cancelled() once it should stop.
    virtual void checkpoint() {}

    void step(std::string_view stage, std::int64_t done, std::int64_t total)
    {
        checkpoint();
        report(stage, done, total);
    }

    static Progress &none()
    {
        static Progress progress;
        return progress;
    }
};

} // namespace latentlens
