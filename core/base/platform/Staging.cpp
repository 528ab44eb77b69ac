#include "core/base/Staging.h"

#include "core/base/Files.h"
#include "core/base/Installation.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <regex>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

/// Holds a link to each folder that is being staged, by which a later run finds it.
fs::path reminderFolder()
{
    return userCacheFolder() / "staging";
}

void removeIfAbandoned(const fs::path &path)
{
    static const std::regex ownName(R"(\.\d+-(\d+|png|images)\.partial)");
    if (path.extension() != ".partial" || !std::regex_match(path.filename().string(), ownName))
        return;
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (std::error_code error; ::flock(descriptor, LOCK_SH | LOCK_NB) == 0) {
        // A network file system hides another machine's lock on a folder. Renamed first, the folder makes
        // such a writer fail, where it would otherwise finish with a part of its files.
        const fs::path doomed = path.parent_path() / fmt::format(".0-{}.partial", std::random_device()());
        if (fs::rename(path, doomed, error); !error)
            fs::remove_all(doomed, error);
    }
    ::close(descriptor);
}

void forEachEntry(const fs::path &folder, void (*visit)(const fs::path &))
{
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
        visit(entry->path());
}

fs::path checkedTarget(const fs::path &given)
{
    // Without a slash at its end, so that its parent is the folder above it.
    const fs::path target = (fs::weakly_canonical(fs::absolute(given)) / "").parent_path();
    checkWritable(target);
    if (fs::exists(target) && !(fs::is_directory(target) && fs::is_empty(target)))
        throw Error(Error::Kind::Usage, given,
                    "It exists and is not an empty folder, so old and new files would mix.",
                    "Choose a new folder.");
    createFolders(target.parent_path());
    return target;
}

} // namespace

Partial::Partial(const fs::path &target, Kind kind)
{
    const fs::path folder = fs::absolute(target).parent_path();
    // The program's own folders go as a whole, and may be too large to list for each file.
    if (!WritePermit::covers(folder))
        forEachEntry(folder, removeIfAbandoned);
    // Another process may take it for abandoned in the moment before it is locked.
    while (m_descriptor < 0 || ::access(m_path.c_str(), F_OK) != 0) {
        ::close(m_descriptor);
        m_path = folder / fmt::format(".{}-{}.partial", ::getpid(), std::random_device()());
        if (kind == Kind::Folder && ::mkdir(m_path.c_str(), 0777) != 0)
            throw writeError(target, errno);
        m_descriptor = ::open(
            m_path.c_str(), O_CLOEXEC | (kind == Kind::File ? O_WRONLY | O_CREAT | O_EXCL : O_RDONLY), 0666);
        if (m_descriptor < 0)
            throw writeError(target, errno);
        ::flock(m_descriptor, LOCK_EX);
    }
}

Partial::~Partial()
{
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
    ::close(m_descriptor);
}

AtomicFolder::AtomicFolder(const fs::path &target)
    : m_target(checkedTarget(target))
    , m_partial(m_target, Partial::Kind::Folder)
    , m_permit(path())
    , m_reminder(reminderFolder() / path().filename())
{
    // Without a cache folder, the next output beside this one still clears it away.
    std::error_code ignored;
    fs::create_directories(reminderFolder(), ignored);
    fs::create_symlink(path(), m_reminder, ignored);
}

AtomicFolder::~AtomicFolder()
{
    std::error_code ignored;
    fs::remove_all(path(), ignored);
    fs::remove(m_reminder, ignored);
}

void AtomicFolder::commit()
{
    if (::rename(path().c_str(), m_target.c_str()) != 0)
        throw writeError(m_target, errno);
}

void removeAbandonedOutput()
{
    forEachEntry(reminderFolder(), [](const fs::path &reminder) {
        std::error_code error;
        removeIfAbandoned(fs::read_symlink(reminder, error));
        if (!fs::exists(reminder, error) && !error)
            fs::remove(reminder, error);
    });
}

} // namespace latentlens
