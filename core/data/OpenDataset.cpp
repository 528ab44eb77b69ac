#include "core/data/OpenDataset.h"

#include "core/base/Text.h"
#include "core/data/CasePack.h"
#include "core/data/ImageFiles.h"
#include "core/data/arrays/ArrayFormats.h"
#include "core/data/arrays/ByteSource.h"
#include "core/data/common/Bytes.h"
#include "core/data/common/Refusals.h"
#include "core/data/folders/FileFormat.h"
#include "core/data/folders/Listing.h"
#include "core/data/folders/OpenFolder.h"
#include "core/data/tables/OpenTable.h"
#include "core/data/tables/TextFile.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
using namespace data;
namespace fs = std::filesystem;
namespace {

/// Things that are often given as a data set and are none, each with its own way forward.
void refuseLookalikes(const fs::path &file, std::string_view head)
{
    if (head.empty())
        throw inputError(file, "The file is empty.", "Copy or download it again.");
    if (isImageFile(file) && !looksLikeText(head))
        throw inputError(file, "It is a single image.", "Give the folder that holds the images.");
    if (hasAt(head, 257, "ustar") || head.starts_with("\3757zXZ") || head.starts_with("BZh9") ||
        head.starts_with("7z\xbc\xaf"))
        throw inputError(file, "It is an archive.", "Unpack it, and give the folder.");
    if (head.starts_with('\x80') && head.size() > 1 && head[1] >= 2 && head[1] <= 5)
        throw inputError(file, "It is a Python pickle, which is never loaded since it can run code.",
                         "For CIFAR, download the binary version. Save other data with np.savez.");
    if (head.starts_with("\x89HDF") || head.starts_with("PAR1"))
        throw inputError(file, "HDF5 and Parquet files are not read.",
                         "Save the samples and labels with np.savez.");
    if (head.starts_with("version https://git-lfs"))
        throw inputError(file, "It is a Git LFS pointer, not the data itself.", "Run git lfs pull.");
    if (const std::string start = lowerCase(trimmed(head.substr(0, 32)));
        start.starts_with("<!doctype html") || start.starts_with("<html"))
        throw inputError(file, "It is a web page, as a failed download leaves.", "Download the data again.");
}

std::shared_ptr<const Dataset> openFile(const fs::path &file, const std::string &set, Progress &progress)
{
    const std::string head = openStream(file)->readUpTo(formatHeadLength);
    if (looksLikeCasePack(head)) {
        const std::shared_ptr cases = openCasePack(file);
        if (cases->size() == 0)
            throw inputError(file, "It holds no corner case.", "Let the campaign run for longer.");
        return cases;
    }
    const FileFormat format = formatOf(head);
    if (format == FileFormat::Text || format == FileFormat::Other)
        refuseLookalikes(file, head);
    switch (format) {
    case FileFormat::Idx:
        return openIdx(file, progress);
    case FileFormat::Npy:
        return openNpy(file, progress);
    case FileFormat::Zip:
        if (set.empty())
            refuseSeveralSets(file, progress);
        return openNpz(file, set, progress);
    case FileFormat::Matlab:
        return openMatlab(file, progress);
    case FileFormat::Cifar:
        return openCifar(file, {&file, 1}, progress);
    case FileFormat::Text:
        return openTable(file, set, progress);
    default:
        throw inputError(
            file, "It is not a data set of a known format.",
            "Give a folder of images, a CSV or TSV table, or an IDX, CIFAR, SVHN, .npy or .npz file.");
    }
}

} // namespace

std::shared_ptr<const Dataset> openDataset(const fs::path &path, Progress &progress)
{
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        return openFolder(path, progress);
    if (const fs::path file = storageOfSet(path); file != path) {
        const std::string set = lowerCase(path.filename().string());
        if (std::ranges::contains(findSplits(file), set, &NamedPath::name))
            return openFile(file, set, progress);
        refuseSeveralSets(file, progress);
        // A fault of the file comes first.
        openFile(file, {}, progress);
        throw inputError(file, fmt::format("It holds no set named {}.", excerpt(set)),
                         "Give its path alone.");
    }
    return openFile(path, {}, progress);
}

std::vector<fs::path> filesOfSet(const fs::path &path, Progress &progress)
{
    std::error_code ignored;
    std::shared_ptr<const Dataset> set;
    try {
        set = openDataset(path, progress);
    } catch (const Error &error) {
        if (error.kind() != Error::Kind::Input && error.kind() != Error::Kind::Limit)
            throw;
        constexpr int levels = 6;
        return fs::is_directory(path, ignored) ? filesIn(path, levels) : std::vector{storageOfSet(path)};
    }
    std::vector<fs::path> files = set->info().companionFiles;
    // A folder may stand for the one data file in it.
    if (const fs::path own = storageOfSet(set->info().path); !fs::is_directory(own, ignored))
        files.push_back(own);
    if (const auto *images = dynamic_cast<const ImageDataset *>(set.get())) {
        for (std::int64_t sample = 0; sample < set->size(); ++sample) {
            if (fs::path file = images->file(sample); !file.empty())
                files.push_back(std::move(file));
        }
    }
    return files;
}

} // namespace latentlens
