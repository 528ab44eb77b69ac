#pragma once

#include "core/base/Progress.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace latentlens {

/// Incremental SHA-256.
class Hasher
{
public:
    Hasher();

    Hasher &add(std::span<const std::byte> bytes);
    /// Adds the length too, so that "ab", "c" differs from "a", "bc".
    Hasher &addField(std::string_view text);
    Hasher &addFile(const std::filesystem::path &file, Progress &progress = Progress::none());

    /// Either of these ends the hash and starts a new one.
    std::string finishHex();
    std::uint64_t finishShort();

private:
    std::array<unsigned char, 32> finish();

    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st *)> m_context;
};

/// What sha256sum prints for the file.
std::string hashFile(const std::filesystem::path &file, Progress &progress = Progress::none());

} // namespace latentlens
