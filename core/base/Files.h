#pragma once

#include "core/base/Error.h"
#include "core/base/Staging.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace latentlens {

/// A regular file, read at any offset from any thread. Every failure is an Error that names it.
class InputFile
{
public:
    explicit InputFile(std::filesystem::path path);
    InputFile(const InputFile &) = delete;
    InputFile &operator=(const InputFile &) = delete;
    ~InputFile();

    const std::filesystem::path &path() const { return m_path; }
    std::uint64_t size() const { return m_size; }

    /// Fills the whole buffer, or throws.
    void read(std::uint64_t offset, std::span<std::byte> buffer) const;
    /// The first bytes, or all of a shorter file.
    std::string head(std::uint64_t length) const;

private:
    friend struct MappedFile;

    std::filesystem::path m_path;
    int m_descriptor = -1;
    std::uint64_t m_size = 0;
};

/// A file that appears whole or not at all: write, sync, rename. Without commit() nothing is left.
/// It refuses what checkWritable() does.
class AtomicFile
{
public:
    /// Syncing costs too much for each of thousands of pictures.
    enum class Sync { Yes, No };

    explicit AtomicFile(std::filesystem::path path);

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    void commit(Sync sync = Sync::Yes);

private:
    std::filesystem::path m_path;
    Partial m_partial;
};

std::string readFile(const std::filesystem::path &path);
void writeFile(const std::filesystem::path &path, std::string_view contents);
void createFolders(const std::filesystem::path &path);

/// The error for a failed write, with the remedy that suits the errno value.
Error writeError(const std::filesystem::path &path, int errorNumber);

} // namespace latentlens
