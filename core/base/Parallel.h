#pragma once

#include <cstdint>
#include <functional>

namespace latentlens {

/// The one thread budget for the runtimes, OpenCV and our own loops.
int threadBudget();

/// 0 means every core that this process may use.
void setThreadBudget(int threads);

/// Calls body(begin, end) for the pieces [0, grain), [grain, 2 grain), ... of [0, count), whatever the
/// budget. The first exception stops the rest and is thrown here. A nested loop runs on its caller's thread.
void parallelFor(std::int64_t count, std::int64_t grain,
                 const std::function<void(std::int64_t begin, std::int64_t end)> &body);

} // namespace latentlens
