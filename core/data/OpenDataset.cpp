#include "core/data/OpenDataset.h"

#include "core/data/arrays/Array.h"
#include "core/data/arrays/ArrayFormats.h"
#include "core/data/arrays/ZipArchive.h"
#include "core/data/common/Refusals.h"
#include "core/data/folders/FileImages.h"
#include "core/data/folders/Listing.h"

namespace latentlens {
namespace fs = std::filesystem;

std::shared_ptr<const Dataset> openDataset(const fs::path &path, Progress &progress)
{
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        return openImageFolder({path}, path, progress);
    const std::string head = openStream(path)->readUpTo(16);
    if (head.empty())
        throw inputError(path, "The file is empty.", "Copy or download it again.");
    if (isIdx(head))
        return openIdx(path, progress);
    if (isNpy(head))
        return openNpy(path, progress);
    if (isZip(head))
        return openNpz(path, std::nullopt, progress);
    throw inputError(path, "It is not a data set of a known format.",
                     "Give class folders, IDX or NumPy files.");
}

std::vector<NamedPath> findSplits(const fs::path &path)
{
    const Listing listing = tryListFolder(path);
    std::vector<NamedPath> sets;
    for (const Split split : allSplits) {
        std::vector<std::string> names = listing.folders;
        std::ranges::copy_if(listing.files, std::back_inserter(names),
                             [](const std::string &name) { return partsOf(name).role == Role::Images; });
        if (const auto name = std::ranges::find(names, split, splitIn); name != names.end())
            sets.push_back({splitName(split), path / *name});
    }
    return sets.size() > 1 ? sets : std::vector<NamedPath>();
}

} // namespace latentlens
