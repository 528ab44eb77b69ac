#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace latentlens {

/// A file that is only added to. Its owner records elsewhere how much of it counts.
class GrowingFile
{
public:
    /// Creates it, or cuts off what lies past that size. A shorter file is refused.
    GrowingFile(std::filesystem::path path, std::uint64_t size);
    GrowingFile(const GrowingFile &) = delete;
    GrowingFile &operator=(const GrowingFile &) = delete;
    ~GrowingFile();

    std::uint64_t size() const { return m_size; }
    /// The bytes are on the disk when it returns.
    void append(std::string_view bytes);
    /// Gives the space back, and never throws.
    void cutTo(std::uint64_t size);

private:
    std::filesystem::path m_path;
    int m_descriptor = -1;
    std::uint64_t m_size = 0;
};

/// Held until it is destroyed or its process ends, however that happens.
class FileLock
{
public:
    explicit FileLock(const std::filesystem::path &path);
    FileLock(const FileLock &) = delete;
    FileLock &operator=(const FileLock &) = delete;
    ~FileLock();

    /// False if another has it.
    bool isMine() const { return m_isMine; }
    static bool isHeld(const std::filesystem::path &path);

private:
    int m_descriptor = -1;
    bool m_isMine = false;
};

} // namespace latentlens
