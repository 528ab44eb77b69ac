#include "core/backends/torch/lanes/KernelsFor.h"

namespace latentlens::libtorch::lanes {
namespace {

struct Set
{
    using Vector [[gnu::vector_size(64)]] = float;
    using Integers [[gnu::vector_size(64)]] = int;
    static constexpr int tile = 4;
};

} // namespace

const Kernels *avx512Kernels()
{
#ifdef __AVX512F__
    return &KernelsFor<Set>::kernels;
#else
    return nullptr;
#endif
}

} // namespace latentlens::libtorch::lanes
