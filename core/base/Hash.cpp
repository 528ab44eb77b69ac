#include "core/base/Hash.h"

#include "core/base/Files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace latentlens {

Hasher::Hasher()
    : m_context(EVP_MD_CTX_new(), EVP_MD_CTX_free)
{
    // Fetched once: the implicit look-up takes a lock and costs more than hashing a small image.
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

std::array<unsigned char, 32> Hasher::finish()
{
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(m_context.get(), digest.data(), nullptr);
    EVP_DigestInit_ex2(m_context.get(), nullptr, nullptr);
    return digest;
}

std::string Hasher::finishHex()
{
    return fmt::format("{:02x}", fmt::join(finish(), ""));
}

std::uint64_t Hasher::finishShort()
{
    std::uint64_t value = 0;
    std::memcpy(&value, finish().data(), sizeof value);
    return value;
}

std::string hashFile(const std::filesystem::path &file, Progress &progress)
{
    return Hasher().addFile(file, progress).finishHex();
}

} // namespace latentlens
