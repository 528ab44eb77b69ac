#include "core/data/arrays/ByteSource.h"

#include "core/base/Files.h"
#include "core/base/Installation.h"
#include "core/data/common/FirstReads.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t largestSpoolInMemory = 1 << 20;

class FileSource : public ByteSource
{
public:
    explicit FileSource(const fs::path &file)
        : m_file(file)
    {
    }

    std::uint64_t size() const override { return m_file.size(); }
    void read(std::uint64_t offset, std::span<std::byte> buffer) const override
    {
        m_file.read(offset, buffer);
    }

private:
    InputFile m_file;
};

class SteadySource : public ByteSource
{
public:
    SteadySource(ByteRange range, std::uint64_t recordSize, fs::path file)
        : m_range(std::move(range))
        , m_pieceSize(recordSize * std::max<std::uint64_t>(1, smallestPiece / recordSize))
        , m_file(std::move(file))
        , m_firstReads(m_range.size / m_pieceSize + 1)
    {
    }

    std::uint64_t size() const override { return m_range.size; }

    void read(std::uint64_t offset, std::span<std::byte> buffer) const override
    {
        if (offset > size() || buffer.size() > size() - offset)
            throw cutOffError(m_file);
        const std::uint64_t start = offset / m_pieceSize * m_pieceSize;
        const std::uint64_t end = (offset + buffer.size() + m_pieceSize - 1) / m_pieceSize * m_pieceSize;
        if (start == offset && end == offset + buffer.size())
            return readPieces(start, buffer);
        std::vector<std::byte> pieces(std::min(end, size()) - start);
        readPieces(start, pieces);
        std::ranges::copy(std::span(pieces).subspan(offset - start, buffer.size()), buffer.begin());
    }

private:
    /// Keeps the marks to a small share of the data.
    static constexpr std::uint64_t smallestPiece = 1024;

    void readPieces(std::uint64_t start, std::span<std::byte> pieces) const
    {
        try {
            m_range.read(start, pieces);
        } catch (const Error &error) {
            // The range was whole when the file was opened.
            throw error.kind() == Error::Kind::Input ? changedError(m_file) : error;
        }
        for (std::uint64_t at = 0; at < pieces.size(); at += m_pieceSize)
            m_firstReads.confirm((start + at) / m_pieceSize,
                                 pieces.subspan(at, std::min(m_pieceSize, pieces.size() - at)), m_file);
    }

    ByteRange m_range;
    std::uint64_t m_pieceSize;
    fs::path m_file;
    mutable FirstReads m_firstReads;
};

int createUnlinkedFile(const fs::path &folder)
{
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    std::string name = folder / "unpacked-XXXXXX";
    const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor >= 0)
        ::unlink(name.c_str());
    return descriptor;
}

Error spoolError(const fs::path &origin, const fs::path &folder, int errorNumber)
{
    return {Error::Kind::Storage, origin,
            fmt::format("It could not be unpacked into {}. {}", folder.string(),
                        writeError(folder, errorNumber).cause()),
            "Free some space there, set XDG_CACHE_HOME to a folder on another disk, or unpack the file "
            "yourself."};
}

} // namespace

std::shared_ptr<const ByteSource> openSource(const fs::path &file)
{
    return std::make_shared<FileSource>(file);
}

ByteRange steadied(const ByteRange &range, std::uint64_t recordSize, const fs::path &file)
{
    return {std::make_shared<SteadySource>(range, recordSize, file), 0, range.size};
}

Spool::Spool(fs::path origin)
    : m_origin(std::move(origin))
{
}

Spool::~Spool()
{
    if (m_descriptor >= 0)
        ::close(m_descriptor);
}

void Spool::createFile()
{
    m_folder = userCacheFolder();
    m_descriptor = createUnlinkedFile(m_folder);
    if (m_descriptor < 0) {
        std::error_code noFolder;
        const fs::path temporary = fs::temp_directory_path(noFolder);
        m_folder = noFolder ? m_folder : temporary;
        m_descriptor = createUnlinkedFile(m_folder);
    }
    if (m_descriptor < 0)
        throw spoolError(m_origin, m_folder, errno);
}

void Spool::write(std::span<const std::byte> bytes)
{
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t count = ::write(m_descriptor, bytes.data() + done, bytes.size() - done);
        if (count >= 0)
            done += std::size_t(count);
        else if (errno != EINTR)
            throw spoolError(m_origin, m_folder, errno);
    }
}

void Spool::append(std::span<const std::byte> bytes)
{
    m_size += bytes.size();
    if (m_size <= largestSpoolInMemory) {
        m_memory.insert(m_memory.end(), bytes.begin(), bytes.end());
        return;
    }
    if (m_descriptor < 0) {
        createFile();
        write(std::exchange(m_memory, {}));
    }
    write(bytes);
}

void Spool::read(std::uint64_t offset, std::span<std::byte> buffer) const
{
    if (offset > m_size || buffer.size() > m_size - offset)
        throw cutOffError(m_origin);
    if (m_descriptor < 0) {
        std::ranges::copy(std::span(m_memory).subspan(offset, buffer.size()), buffer.begin());
        return;
    }
    for (std::size_t done = 0; done < buffer.size();) {
        const ssize_t count =
            ::pread(m_descriptor, buffer.data() + done, buffer.size() - done, off_t(offset + done));
        if (count > 0)
            done += std::size_t(count);
        else if (count == 0 || errno != EINTR)
            throw Error(Error::Kind::Storage, m_folder, "Unpacked data could not be read back.",
                        "Check the disk that this folder is on.");
    }
}

} // namespace latentlens::data
