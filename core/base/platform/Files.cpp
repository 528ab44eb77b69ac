#include "core/base/Files.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

Error readError(const fs::path &path, int errorNumber)
{
    if (errorNumber == ENOENT || errorNumber == ENOTDIR)
        return {Error::Kind::Input, path, "There is no such file or folder.", "Check the path."};
    return {Error::Kind::Input, path,
            fmt::format("It cannot be read: {}.", std::generic_category().message(errorNumber)),
            "Check its permissions and the disk that it is on."};
}

/// Makes a rename last through a power cut. Some file systems cannot, and that is no reason to fail.
void syncFolder(const fs::path &folder)
{
    const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        ::fsync(descriptor);
        ::close(descriptor);
    }
}

fs::path writablePath(fs::path path)
{
    checkWritable(path);
    return path;
}

} // namespace

Error writeError(const fs::path &path, int errorNumber)
{
    if (errorNumber == ENOSPC || errorNumber == EDQUOT || errorNumber == EFBIG)
        return {Error::Kind::Storage, path, "The disk is full.",
                "Free some space or choose another folder, and run again. Finished results are kept."};
    return {Error::Kind::Storage, path,
            fmt::format("It cannot be written: {}.", std::generic_category().message(errorNumber)),
            "Choose a folder that exists and that you may write to."};
}

InputFile::InputFile(fs::path path)
    : m_path(std::move(path))
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    , m_descriptor(::open(m_path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))
{
    if (m_descriptor < 0)
        throw readError(m_path, errno);
    struct stat status{};
    if (::fstat(m_descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(m_descriptor);
        throw Error(Error::Kind::Input, m_path,
                    S_ISDIR(status.st_mode) ? "This is a folder, not a file." : "This is not a regular file.",
                    "Give the path of a file.");
    }
    m_size = std::uint64_t(status.st_size);
    noteRead(status);
}

InputFile::~InputFile()
{
    ::close(m_descriptor);
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> buffer) const
{
    while (!buffer.empty()) {
        const ssize_t count = ::pread(m_descriptor, buffer.data(), buffer.size(), off_t(offset));
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            throw readError(m_path, errno);
        if (count == 0)
            throw Error(Error::Kind::Input, m_path, "The file is cut off.", "Copy or download it again.");
        offset += std::uint64_t(count);
        buffer = buffer.subspan(std::size_t(count));
    }
}

std::string InputFile::head(std::uint64_t length) const
{
    std::string bytes(std::min(length, m_size), '\0');
    read(0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

AtomicFile::AtomicFile(fs::path path)
    : m_path(writablePath(std::move(path)))
    , m_partial(m_path, Partial::Kind::File)
{
}

void AtomicFile::write(std::span<const std::byte> bytes)
{
    while (!bytes.empty()) {
        const ssize_t count = ::write(m_partial.descriptor(), bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR)
            throw writeError(m_path, errno);
        bytes = bytes.subspan(std::size_t(std::max<ssize_t>(count, 0)));
    }
}

void AtomicFile::commit(Sync sync)
{
    checkUnread(m_path);
    if ((sync == Sync::Yes && ::fsync(m_partial.descriptor()) != 0) ||
        ::rename(m_partial.path().c_str(), m_path.c_str()) != 0)
        throw writeError(m_path, errno);
    if (sync == Sync::Yes)
        syncFolder(m_path.parent_path());
}

std::string readFile(const fs::path &path)
{
    const InputFile file(path);
    return file.head(file.size());
}

void writeFile(const fs::path &path, std::string_view contents)
{
    AtomicFile file(path);
    file.write(contents);
    file.commit();
}

void createFolders(const fs::path &path)
{
    std::error_code error;
    fs::create_directories(path, error);
    if (error)
        throw writeError(path, error.value());
}

} // namespace latentlens
