#include "core/data/arrays/ZipArchive.h"

#include "core/base/Text.h"
#include "core/data/common/Refusals.h"

#include <zip.h>

#include <algorithm>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// Larger stored entries are trusted as an .npy file is, so that opening a set does not read all of it.
constexpr std::uint64_t largestCheckedEntry = 1 << 28;

class EntryStream : public ByteStream
{
public:
    EntryStream(const fs::path &path, zip_t *archive, std::FILE *file, const std::string &name)
        : ByteStream(path)
        , m_file(file)
        , m_entry(zip_fopen(archive, name.c_str(), 0), zip_fclose)
    {
        if (!m_entry || zip_stat(archive, name.c_str(), 0, &m_status) != 0)
            throw damagedError(path, "zip", lowerCase(zip_strerror(archive)));
    }

    bool compressed() const override { return m_status.comp_method != ZIP_CM_STORE; }

    std::size_t read(std::span<std::byte> buffer) override
    {
        const zip_int64_t count = zip_fread(m_entry.get(), buffer.data(), buffer.size());
        // A wrong checksum is only reported by the read after the last byte.
        char next = 0;
        if (count < 0 || (std::size_t(count) < buffer.size() && zip_fread(m_entry.get(), &next, 1) < 0))
            throw damagedError(path(), "zip", zip_file_strerror(m_entry.get()));
        m_position += std::uint64_t(count);
        return std::size_t(count);
    }

    ByteRange rest(std::uint64_t limit, Progress &progress) override
    {
        if (compressed() || m_position == 0 || m_position >= m_status.size)
            return ByteStream::rest(limit, progress);
        // libzip does not tell where an entry's data lies, but it leaves the file just after what it has
        // read.
        const std::string first = readUpTo(64);
        ByteRange range{openSource(path()), std::uint64_t(::ftello(m_file)) - first.size(),
                        m_status.size - (m_position - first.size())};
        if (range.offset > range.source->size() || range.size > range.source->size() - range.offset)
            throw cutOffError(path());
        std::string inPlace(first.size(), '\0');
        range.read(0, std::as_writable_bytes(std::span(inPlace)));
        if (inPlace != first)
            throw damagedError(path(), "zip", "an entry is not where the directory puts it");
        if (range.size <= largestCheckedEntry)
            readToChecksum(progress);
        return range;
    }

private:
    void readToChecksum(Progress &progress)
    {
        std::vector<std::byte> buffer(1 << 16);
        while (read(buffer) == buffer.size())
            progress.checkpoint();
    }

    std::FILE *m_file;
    std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> m_entry;
    zip_stat_t m_status{};
    std::uint64_t m_position = 0;
};

} // namespace

bool isZip(std::string_view head)
{
    return head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
}

ZipArchive::ZipArchive(fs::path file)
    : m_path(std::move(file))
    , m_file(std::fopen(m_path.c_str(), "rbe"))
    , m_archive(nullptr, zip_discard)
{
    zip_source_t *source = m_file ? zip_source_filep_create(m_file, 0, ZIP_LENGTH_TO_END, nullptr) : nullptr;
    if (source)
        m_archive.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (m_archive)
        return;
    if (source)
        zip_source_free(source);
    else if (m_file)
        std::fclose(m_file);
    throw inputError(m_path, "The zip archive is cut off or damaged.", "Copy, download or save it again.");
}

std::vector<std::string> ZipArchive::names() const
{
    std::vector<std::string> names;
    for (zip_int64_t index = 0; index < zip_get_num_entries(m_archive.get(), 0); ++index) {
        if (const char *name = zip_get_name(m_archive.get(), zip_uint64_t(index), 0))
            names.emplace_back(name);
    }
    return names;
}

std::unique_ptr<ByteStream> ZipArchive::open(const std::string &name) const
{
    return std::make_unique<EntryStream>(m_path, m_archive.get(), m_file, name);
}

} // namespace latentlens::data
