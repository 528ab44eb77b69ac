#include "core/base/WriteGuard.h"

#include "core/base/Error.h"
#include "core/base/Hash.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_set>
#include <utility>
#include <vector>

namespace latentlens {
namespace fs = std::filesystem;

struct WriteGuard::State
{
    Check check;
    Reads reads;
    std::unordered_set<std::uint64_t> filesRead;
};

namespace {

struct GuardRegistry
{
    std::mutex mutex;
    std::vector<std::shared_ptr<WriteGuard::State>> guards;
    std::vector<std::string> permits;
};

GuardRegistry &guardRegistry()
{
    static GuardRegistry registry;
    return registry;
}

/// What a check itself looks at is not the run's input.
thread_local bool isChecking = false;

/// The same under any name or link. The time tells a new file that has been given an old one's inode.
std::uint64_t identityOf(const struct stat &file)
{
    const std::array<std::uint64_t, 4> fields{file.st_dev, file.st_ino, std::uint64_t(file.st_mtim.tv_sec),
                                              std::uint64_t(file.st_mtim.tv_nsec)};
    return quickHash(std::as_bytes(std::span(fields)));
}

/// Ends in a slash, so that a prefix of it is a whole folder.
std::string permitKey(const fs::path &path)
{
    return fs::absolute(path).lexically_normal() / "";
}

} // namespace

WriteGuard::WriteGuard(Check check, Reads reads)
    : m_state(std::make_shared<State>(std::move(check), reads))
{
    const std::scoped_lock lock(guardRegistry().mutex);
    guardRegistry().guards.push_back(m_state);
}

WriteGuard::~WriteGuard()
{
    const std::scoped_lock lock(guardRegistry().mutex);
    std::erase(guardRegistry().guards, m_state);
}

WritePermit::WritePermit(const fs::path &path)
    : m_path(permitKey(path))
{
    const std::scoped_lock lock(guardRegistry().mutex);
    guardRegistry().permits.push_back(m_path);
}

WritePermit::~WritePermit()
{
    const std::scoped_lock lock(guardRegistry().mutex);
    guardRegistry().permits.erase(std::ranges::find(guardRegistry().permits, m_path));
}

bool WritePermit::covers(const fs::path &path)
{
    const std::string key = permitKey(path);
    const std::scoped_lock lock(guardRegistry().mutex);
    return std::ranges::any_of(guardRegistry().permits,
                               [&](const std::string &permit) { return key.starts_with(permit); });
}

void checkWritable(const fs::path &path)
{
    // A redirected /dev/stdout is a link to a regular file.
    if (std::error_code ignored;
        fs::is_other(path, ignored) || fs::equivalent(path.parent_path(), "/dev", ignored))
        throw Error(Error::Kind::Usage, path, "It is a device or a pipe, so it was not overwritten.",
                    "Give the name of an ordinary file.");
    if (WritePermit::covers(path))
        return;
    std::unique_lock lock(guardRegistry().mutex);
    const std::vector guards = guardRegistry().guards;
    lock.unlock();
    isChecking = true;
    const std::unique_ptr<bool, void (*)(bool *)> reset(&isChecking, [](bool *flag) { *flag = false; });
    for (const auto &guard : guards)
        guard->check(path);
    checkUnread(path);
}

void checkUnread(const fs::path &path)
{
    struct stat file{};
    if (::stat(path.c_str(), &file) != 0 || WritePermit::covers(path))
        return;
    const std::scoped_lock lock(guardRegistry().mutex);
    for (const auto &guard : guardRegistry().guards) {
        if (guard->filesRead.contains(identityOf(file)))
            throw Error(Error::Kind::Usage, path, "This run reads it, so it was not overwritten.",
                        "Choose another name.");
    }
}

void noteRead(const struct stat &file)
{
    if (isChecking)
        return;
    const std::scoped_lock lock(guardRegistry().mutex);
    for (const auto &guard : guardRegistry().guards) {
        if (guard->reads == WriteGuard::Reads::Protected)
            guard->filesRead.insert(identityOf(file));
    }
}

} // namespace latentlens
