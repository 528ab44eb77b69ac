#pragma once

#include "core/backends/torch/graph/Program.h"

#include <atomic>

namespace latentlens::libtorch {

/// The batch sizes that a program accepts. A smaller batch is padded, and a larger one is split.
struct BatchRange
{
    int least = 1;
    int most = 1;
};

/// A power of two that follows from the recorded sizes alone, so that results repeat from run to run.
int chooseBatchSize(const Program &program, int recordedBatch, bool onGpu);

/// Whether an exception of the runtime says that the device or the host has no memory left.
bool isOutOfMemory(const std::exception &error);

/// Splits work into batches, and halves them for all threads, for good, whenever memory runs out.
class ShrinkingBatch
{
public:
    explicit ShrinkingBatch(BatchRange range)
        : m_least(range.least)
        , m_size(range.most)
    {
    }

    int size() const { return m_size; }

    /// Covers [0, count) in order. Running out of memory at the least size is thrown on.
    void forEach(int count, const std::function<void(int first, int count)> &body);

private:
    int m_least;
    std::atomic<int> m_size;
};

} // namespace latentlens::libtorch
