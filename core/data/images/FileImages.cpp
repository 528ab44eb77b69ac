#include "core/data/images/FileImages.h"

#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Parallel.h"
#include "core/data/common/FirstReads.h"
#include "core/data/common/Labels.h"
#include "core/data/images/Codecs.h"
#include "core/data/images/ImageFiles.h"

#include <atomic>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

class FileImages : public LabelledSet<ImageDataset>
{
public:
    FileImages(DatasetInfo info, std::vector<int> labels, fs::path root, std::vector<std::string> keys)
        : LabelledSet(std::move(info), std::move(labels))
        , m_root(std::move(root))
        , m_keys(std::move(keys))
        , m_firstReads(m_keys.size())
    {
    }

    std::string key(std::int64_t sample) const override { return m_keys.at(sample); }
    fs::path file(std::int64_t sample) const override { return m_root / m_keys.at(sample); }
    DecodedImage image(std::int64_t sample) const override
    {
        return decodeImage(bytesOf(sample), file(sample));
    }

    std::string contentHash(Progress &progress) const override
    {
        constexpr std::int64_t grain = 64;
        std::vector<std::string> pieces((size() + grain - 1) / grain);
        std::atomic<std::int64_t> done = 0;
        parallelFor(size(), grain, [&](std::int64_t begin, std::int64_t end) {
            Hasher piece;
            Hasher one;
            for (std::int64_t sample = begin; sample < end; ++sample) {
                progress.checkpoint();
                piece.addField(m_keys[sample]).addField(hashOf(sample, one));
            }
            pieces[begin / grain] = piece.finishHex();
            progress.step("Hashing", done += end - begin, size());
        });
        Hasher hasher;
        hashLabels(hasher.addField("image files"), info(), labels());
        for (const std::string &piece : pieces)
            hasher.addField(piece);
        return hasher.finishHex();
    }

private:
    std::string bytesOf(std::int64_t sample) const
    {
        const fs::path path = file(sample);
        std::string bytes;
        try {
            bytes = readImageFile(path);
        } catch (const Error &) {
            m_firstReads.confirmUnreadable(sample, path);
            throw;
        }
        m_firstReads.confirm(sample, std::as_bytes(std::span(bytes)), path);
        return bytes;
    }

    std::string hashOf(std::int64_t sample, Hasher &hasher) const
    {
        try {
            const std::string bytes = bytesOf(sample);
            const std::string hash = hasher.add(std::as_bytes(std::span(bytes))).finishHex();
            // Projects hold vectors of such files, unturned, under the plain hash.
            return isTurnedTiff(bytes) ? hash + " turned" : hash;
        } catch (const Error &error) {
            // The file is skipped later, and must not stop the whole set here.
            if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
                throw;
            return "unreadable";
        }
    }

    fs::path m_root;
    std::vector<std::string> m_keys;
    mutable FirstReads m_firstReads;
};

} // namespace

std::shared_ptr<const Dataset> makeFileImages(DatasetInfo info, std::vector<int> labels, fs::path root,
                                              std::vector<std::string> keys)
{
    return std::make_shared<FileImages>(std::move(info), std::move(labels), std::move(root), std::move(keys));
}

} // namespace latentlens::data
