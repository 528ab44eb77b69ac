#pragma once

#include <functional>

namespace latentlens {

/// The window's one queue of background work, which is used through a JobChannel. Work starts at once, on an
/// idle thread or a new one, so a long verb never holds up thumbnails or saving.
class JobQueue
{
public:
    static void start(std::function<void()> work);
};

} // namespace latentlens
