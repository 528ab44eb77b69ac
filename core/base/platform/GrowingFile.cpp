#include "core/base/GrowingFile.h"

#include "core/base/Files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

namespace latentlens {
namespace {

int openForWriting(const std::filesystem::path &path)
{
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        throw writeError(path, errno);
    return descriptor;
}

} // namespace

GrowingFile::GrowingFile(std::filesystem::path path, std::uint64_t size)
    : m_path(std::move(path))
{
    checkWritable(m_path);
    m_descriptor = openForWriting(m_path);
    if (::lseek(m_descriptor, 0, SEEK_END) < off_t(size)) {
        ::close(m_descriptor);
        throw Error(Error::Kind::Storage, m_path, "The file is shorter than it was when it was last written.",
                    "Restore it from a copy.");
    }
    cutTo(size);
}

GrowingFile::~GrowingFile()
{
    ::close(m_descriptor);
}

void GrowingFile::append(std::string_view bytes)
{
    if (bytes.empty())
        return;
    while (!bytes.empty()) {
        const ssize_t written = ::pwrite(m_descriptor, bytes.data(), bytes.size(), off_t(m_size));
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            throw writeError(m_path, errno);
        m_size += written;
        bytes.remove_prefix(written);
    }
    if (::fdatasync(m_descriptor) != 0)
        throw writeError(m_path, errno);
}

void GrowingFile::cutTo(std::uint64_t size)
{
    m_size = size;
    std::ignore = ::ftruncate(m_descriptor, off_t(size));
}

FileLock::FileLock(const std::filesystem::path &path)
    : m_descriptor(openForWriting(path))
{
    struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    // A file system without locks must not stop the work.
    m_isMine = ::fcntl(m_descriptor, F_OFD_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

FileLock::~FileLock()
{
    ::close(m_descriptor);
}

bool FileLock::isHeld(const std::filesystem::path &path)
{
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct flock whole{.l_type = F_RDLCK, .l_whence = SEEK_SET};
    const bool held = ::fcntl(descriptor, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
    ::close(descriptor);
    return held;
}

} // namespace latentlens
