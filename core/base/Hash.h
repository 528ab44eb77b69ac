#pragma once

#include "core/base/Progress.h"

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

    /// Ends the hash and starts a new one.
    std::string finishHex();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st *)> m_context;
};

/// XXH3, for telling samples apart at the speed of memory.
std::uint64_t quickHash(std::span<const std::byte> bytes, std::uint64_t seed = 0);

std::string base64(std::span<const unsigned char> bytes);

/// What sha256sum prints for the file.
std::string hashFile(const std::filesystem::path &file, Progress &progress = Progress::none());

} // namespace latentlens
