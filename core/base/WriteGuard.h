#pragma once

#include <filesystem>
#include <functional>
#include <memory>

struct stat; // NOLINT(readability-identifier-naming): POSIX's name.

// Every file is opened for writing through checkWritable(), so these hold for all verbs, plugins and threads.
namespace latentlens {

/// While it lasts, no path that its check refuses can be written.
class WriteGuard
{
public:
    enum class Reads {
        Ignored,
        Protected, ///< Nor can a file that an InputFile has opened meanwhile.
    };
    /// Throws the Error that says why not. It may be called on any thread, and should own what it needs.
    using Check = std::function<void(const std::filesystem::path &)>;
    struct State;

    WriteGuard(Check check, Reads reads);
    WriteGuard(const WriteGuard &) = delete;
    WriteGuard &operator=(const WriteGuard &) = delete;
    ~WriteGuard();

private:
    std::shared_ptr<State> m_state;
};

/// While it lasts, this file or folder is the program's own, which it may read and write again.
class WritePermit
{
public:
    explicit WritePermit(const std::filesystem::path &path);
    WritePermit(const WritePermit &) = delete;
    WritePermit &operator=(const WritePermit &) = delete;
    ~WritePermit();

    static bool covers(const std::filesystem::path &path);

private:
    std::string m_path;
};

/// Refuses what a guard protects, and a device or a pipe, in whose place a write would put a file.
void checkWritable(const std::filesystem::path &path);
/// The cheap part of that, for the end of a write: the run may have read the file since it began.
void checkUnread(const std::filesystem::path &path);
void noteRead(const struct stat &file);

} // namespace latentlens
