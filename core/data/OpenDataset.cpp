#include "core/data/OpenDataset.h"

#include "core/base/Text.h"
#include "core/data/OpenFolder.h"
#include "core/data/common/Listing.h"
#include "core/data/common/Refusals.h"
#include "core/data/readers/Reader.h"
#include "core/data/tables/OpenTable.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
using namespace data;
namespace fs = std::filesystem;
namespace {

std::shared_ptr<const Dataset> openFile(const fs::path &file, const std::string &set, Progress &progress)
{
    if (const Reader *reader = readerFor(headOf(file)))
        return reader->open(file, set, progress);
    refuseLookalikes(file);
    std::vector<std::string> names;
    for (const Reader &reader : readers())
        names.emplace_back(reader.name);
    throw inputError(file, "It is not a data set of a known format.",
                     fmt::format("Give a folder of images, or one of these: {}.", join(names, ", ")));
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

bool isTextFile(const fs::path &file)
{
    const std::string head = headOf(file);
    const Reader *reader = readerFor(head);
    return !head.empty() && reader && reader->setsIn == setsInTable;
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
