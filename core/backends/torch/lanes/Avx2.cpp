#include "core/backends/torch/lanes/KernelsFor.h"

namespace latentlens::libtorch::lanes {
namespace {

struct Set
{
    using Vector [[gnu::vector_size(32)]] = float;
    using Integers [[gnu::vector_size(32)]] = int;
    static constexpr int tile = 2;
};

} // namespace

const Kernels *avx2Kernels()
{
#ifdef __AVX2__
    return &KernelsFor<Set>::kernels;
#else
    return nullptr;
#endif
}

} // namespace latentlens::libtorch::lanes
