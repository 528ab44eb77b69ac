#include "core/data/folders/FileImages.h"

#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Parallel.h"
#include "core/data/ImageFiles.h"
#include "core/data/common/Labels.h"

#include <atomic>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// A file that cannot be read is skipped later, and must not stop the whole set here.
std::string hashOrFailure(Hasher &hasher, const fs::path &file, Progress &progress)
{
    try {
        return hasher.addFile(file, progress).finishHex();
    } catch (const Error &error) {
        if (error.kind() != Error::Kind::Input)
            throw;
        hasher.finishHex();
        return "unreadable";
    }
}

class FileImages : public LabelledSet<ImageDataset>
{
public:
    FileImages(DatasetInfo info, std::vector<int> labels, fs::path root, std::vector<std::string> keys)
        : LabelledSet(std::move(info), std::move(labels))
        , m_root(std::move(root))
        , m_keys(std::move(keys))
    {
    }

    std::string key(std::int64_t sample) const override { return m_keys.at(sample); }
    fs::path file(std::int64_t sample) const override { return m_root / m_keys.at(sample); }
    DecodedImage image(std::int64_t sample) const override { return readImage(file(sample)); }

    std::string contentHash(Progress &progress) const override
    {
        constexpr std::int64_t grain = 64;
        std::vector<std::string> pieces((size() + grain - 1) / grain);
        std::atomic<std::int64_t> done = 0;
        parallelFor(size(), grain, [&](std::int64_t begin, std::int64_t end) {
            Hasher piece;
            Hasher one;
            for (std::int64_t sample = begin; sample < end; ++sample)
                piece.addField(m_keys[sample]).addField(hashOrFailure(one, file(sample), progress));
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
    fs::path m_root;
    std::vector<std::string> m_keys;
};

} // namespace

std::shared_ptr<const Dataset> makeFileImages(DatasetInfo info, std::vector<int> labels, fs::path root,
                                              std::vector<std::string> keys)
{
    return std::make_shared<FileImages>(std::move(info), std::move(labels), std::move(root), std::move(keys));
}

} // namespace latentlens::data
