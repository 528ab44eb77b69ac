#pragma once

#include <cstdint>

/// Input past these is refused before anything is allocated for it. docs/data.md lists them for users.
namespace latentlens::limits {

inline constexpr std::int64_t pixelsPerImage = 200'000'000;
inline constexpr std::int64_t samplesPerSet = 100'000'000;
inline constexpr std::int64_t classes = 100'000;
inline constexpr std::int64_t dimensions = 65'536;
inline constexpr std::int64_t modelInputSide = 8'192;
inline constexpr int threads = 1'024;

} // namespace latentlens::limits
