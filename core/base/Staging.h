#pragma once

#include "core/base/WriteGuard.h"

// An output is made under a hidden name beside its target, and renamed when it is whole. Its writer holds a
// lock on it, so one without a lock was left by a run that was killed.
namespace latentlens {

/// A new, locked .partial file or folder. It is removed again unless it has been renamed.
class Partial
{
public:
    enum class Kind { File, Folder };

    Partial(const std::filesystem::path &target, Kind kind);
    Partial(const Partial &) = delete;
    Partial &operator=(const Partial &) = delete;
    ~Partial();

    const std::filesystem::path &path() const { return m_path; }
    int descriptor() const { return m_descriptor; }

private:
    std::filesystem::path m_path;
    int m_descriptor = -1;
};

/// A folder of output that appears whole or not at all. Its target must be new or empty.
class AtomicFolder
{
public:
    explicit AtomicFolder(const std::filesystem::path &target);
    AtomicFolder(const AtomicFolder &) = delete;
    AtomicFolder &operator=(const AtomicFolder &) = delete;
    ~AtomicFolder();

    /// Where to write until commit().
    const std::filesystem::path &path() const { return m_partial.path(); }
    void commit();

private:
    std::filesystem::path m_target;
    Partial m_partial;
    WritePermit m_permit;
    std::filesystem::path m_reminder;
};

/// Removes the unfinished folders of this user's killed runs, wherever they lie.
void removeAbandonedOutput();

} // namespace latentlens
