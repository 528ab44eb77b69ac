#include "core/backends/torch/runtime/Neighbours.h"

#include "core/backends/torch/graph/Batching.h"
#include "core/backends/torch/text/Wording.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <limits>

namespace latentlens::libtorch {
namespace {

template <typename Number>
at::Tensor matrixOver(std::span<Number> values, std::int64_t rows, std::int64_t columns)
{
    using Plain = std::remove_const_t<Number>;
    return at::from_blob(const_cast<Plain *>(values.data()), {rows, columns},
                         c10::CppTypeToScalarType<Plain>::value);
}

/// A block of references on the device.
struct Block
{
    at::Tensor vectors;
    at::Tensor squaredNorms;
    std::int64_t first = 0;
};

/// The best so far are in the first columns of rows and distances. Nothing is written until all is computed.
void improve(const at::Tensor &queries, const Block &block, const at::Tensor &rows,
             const at::Tensor &distances)
{
    const c10::Device device = block.vectors.device();
    const std::int64_t k = rows.size(1);
    const at::Tensor q = queries.to(device);
    // |q|^2 does not change the order within a row, so it is added to the few that are kept.
    auto [best, found] = block.squaredNorms.addmm(q, block.vectors.t(), 1, -2)
                             .topk(std::min(k, block.vectors.size(0)), 1, false);
    best = best.add(q.square().sum(1, true));
    found = found.add(block.first).to(at::kInt);
    if (const std::int64_t known = std::min(k, block.first); known > 0) {
        const at::Tensor both = at::cat({distances.narrow(1, 0, known).to(device), best}, 1);
        at::Tensor order;
        std::tie(best, order) = both.topk(std::min(k, both.size(1)), 1, false);
        found = at::cat({rows.narrow(1, 0, known).to(device), found}, 1).gather(1, order);
    }
    best = best.cpu();
    found = found.cpu();
    distances.narrow(1, 0, best.size(1)).copy_(best);
    rows.narrow(1, 0, found.size(1)).copy_(found);
}

class TorchNeighbours final : public NeighbourEngine
{
public:
    explicit TorchNeighbours(Device device)
        : m_device(std::move(device))
    {
    }

    void propose(std::span<const float> queries, std::span<const float> references, int dimensions, int k,
                 std::span<std::int32_t> rows, std::span<float> squaredDistances, Progress &progress) override
    {
        const std::int64_t queryCount = dimensions > 0 ? std::ssize(queries) / dimensions : 0;
        const std::int64_t referenceCount = dimensions > 0 ? std::ssize(references) / dimensions : 0;
        if (k < 0 || k > referenceCount ||
            std::min(std::ssize(rows), std::ssize(squaredDistances)) < queryCount * k ||
            std::max(queryCount, referenceCount) > std::numeric_limits<int>::max())
            throw Error(Error::Kind::Internal, {}, "The buffers do not fit the neighbour search.",
                        "Please report this.");
        if (queryCount == 0 || k == 0)
            return;
        const InferenceScope scope;
        try {
            const c10::DeviceGuard guard(m_device.id);
            search(matrixOver(queries, queryCount, dimensions),
                   matrixOver(references, referenceCount, dimensions), matrixOver(rows, queryCount, k),
                   matrixOver(squaredDistances, queryCount, k), progress);
        } catch (const c10::Error &error) {
            throw Error(Error::Kind::Device, {},
                        "The neighbour search failed on " + m_device.name + ": " + gistOf(error),
                        "Use --device cpu.");
        }
    }

private:
    void search(const at::Tensor &queries, const at::Tensor &references, const at::Tensor &rows,
                const at::Tensor &distances, Progress &progress) const
    {
        // A block of distances takes 512 MB on a GPU, and 4 MB on the CPU. One of references takes 256 MB at
        // most.
        const bool onGpu = m_device.id.is_cuda();
        ShrinkingBatch queryBatch({1, onGpu ? 2048 : 256}, isOutOfMemory);
        const std::int64_t blockRows =
            std::clamp<std::int64_t>((1 << 26) / references.size(1), 1, onGpu ? 65'536 : 4096);
        const std::int64_t total = queries.size(0) * references.size(0);
        std::int64_t done = 0;
        for (std::int64_t start = 0; start < references.size(0); start += blockRows) {
            const at::Tensor vectors = references.slice(0, start, start + blockRows).to(m_device.id);
            const Block block{vectors, vectors.square().sum(1), start};
            queryBatch.forEach(int(queries.size(0)), [&](int first, int count) {
                progress.step("Searching neighbours", done, total);
                improve(queries.narrow(0, first, count), block, rows.narrow(0, first, count),
                        distances.narrow(0, first, count));
                done += count * vectors.size(0);
            });
        }
        progress.report("Searching neighbours", total, total);
    }

    Device m_device;
};

} // namespace

std::unique_ptr<NeighbourEngine> makeNeighbourEngine(Device device)
{
    return std::make_unique<TorchNeighbours>(std::move(device));
}

} // namespace latentlens::libtorch
