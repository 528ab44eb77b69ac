#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace latentlens {

/// ELU to single precision, eight values at a time. The runtimes' own take a third as long as PilotNet's
/// convolutions, or more. The output may be the input. Header-only, for the back ends.
/// The thread sanitizer gets one version, since the loader would choose before it has started.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
[[gnu::target_clones("arch=x86-64-v3", "default"), gnu::optimize("O2")]]
#endif
static void applyElu(const float *input, float *output, std::size_t count, float alpha)
{
    using Floats [[gnu::vector_size(32)]] = float;
    using Integers [[gnu::vector_size(32)]] = std::int32_t;
    constexpr std::size_t lanes = sizeof(Floats) / sizeof(float);
    for (std::size_t first = 0; first < count; first += lanes) {
        const bool isWhole = count - first >= lanes;
        Floats x{};
        if (isWhole)
            std::memcpy(&x, input + first, sizeof x);
        else
            std::memcpy(&x, input + first, (count - first) * sizeof(float));

        // exp(x) - 1 = 2^n (exp(r) - 1) + 2^n - 1, with r within half of log 2. Below -20 it is -1.
        const Floats zero{};
        const Floats negative = x < 0 ? x : zero;
        const Floats held = negative > -20 ? negative : zero - 20;
        const Integers n = __builtin_convertvector(held * 1.44269504F - 0.5F, Integers);
        const Floats r = held - __builtin_convertvector(n, Floats) * 0.693147181F;
        const Floats tail = 1 / 24.0F + r * (1 / 120.0F + r * (1 / 720.0F + r * (1 / 5040.0F)));
        const Floats series = r + r * r * (0.5F + r * (1 / 6.0F + r * tail));
        const auto power = Floats((n + 127) << 23);
        const Floats result = x < 0 ? alpha * (power * series + (power - 1)) : x;

        if (isWhole)
            std::memcpy(output + first, &result, sizeof result);
        else
            std::memcpy(output + first, &result, (count - first) * sizeof(float));
    }
}

} // namespace latentlens
