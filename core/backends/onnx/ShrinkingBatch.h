#pragma once

#include "core/base/Error.h"

#include <algorithm>
#include <atomic>

namespace latentlens::onnx {

/// Cuts work into batches, and halves them for good whenever memory runs out.
class ShrinkingBatch
{
public:
    ShrinkingBatch(int size, int least)
        : m_size(size)
        , m_least(least)
    {
    }

    /// Calls body(first, count) over [0, total). The body reports a lack of memory as an Error of kind Limit.
    template <typename Body>
    void cover(int total, const Body &body)
    {
        for (int first = 0; first < total;) {
            const int count = std::min(m_size.load(), total - first);
            try {
                body(first, count);
                first += count;
            } catch (const Error &error) {
                if (error.kind() != Error::Kind::Limit || count <= m_least)
                    throw;
                m_size = std::max(count / 2, m_least);
            }
        }
    }

private:
    std::atomic<int> m_size;
    int m_least;
};

} // namespace latentlens::onnx
