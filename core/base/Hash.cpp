#include "core/base/Hash.h"

#include "core/base/Files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <vector>

namespace latentlens {

Hasher::Hasher()
    : m_context(EVP_MD_CTX_new(), EVP_MD_CTX_free)
{
    // Fetched once: the implicit look-up takes a lock and costs more than hashing a small file.
    static const EVP_MD *const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    if (!m_context || EVP_DigestInit_ex2(m_context.get(), sha256, nullptr) != 1)
        throw std::runtime_error("OpenSSL offers no SHA-256.");
}

Hasher &Hasher::add(std::span<const std::byte> bytes)
{
    EVP_DigestUpdate(m_context.get(), bytes.data(), bytes.size());
    return *this;
}

Hasher &Hasher::addField(std::string_view text)
{
    const std::uint64_t length = text.size();
    return add(std::as_bytes(std::span(&length, 1))).add(std::as_bytes(std::span(text)));
}

Hasher &Hasher::addFile(const std::filesystem::path &file, Progress &progress)
{
    const InputFile input(file);
    std::vector<std::byte> buffer(std::min<std::uint64_t>(input.size(), 1 << 20));
    for (std::uint64_t offset = 0; offset < input.size(); offset += buffer.size()) {
        progress.checkpoint();
        const auto piece =
            std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), input.size() - offset));
        input.read(offset, piece);
        add(piece);
    }
    return *this;
}

std::string Hasher::finishHex()
{
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(m_context.get(), digest.data(), nullptr);
    EVP_DigestInit_ex2(m_context.get(), nullptr, nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::uint64_t quickHash(std::span<const std::byte> bytes, std::uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string base64(std::span<const unsigned char> bytes)
{
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char *>(text.data()), bytes.data(), int(bytes.size()));
    return text;
}

std::string hashFile(const std::filesystem::path &file, Progress &progress)
{
    return Hasher().addFile(file, progress).finishHex();
}

} // namespace latentlens
