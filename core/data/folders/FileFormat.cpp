#include "core/data/folders/FileFormat.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/data/arrays/Array.h"
#include "core/data/arrays/ArrayFormats.h"
#include "core/data/arrays/ZipArchive.h"
#include "core/data/tables/OpenTable.h"
#include "core/data/tables/TextFile.h"

#include <algorithm>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

/// A folder with more such files has one for each sample, and none of them is a set.
constexpr std::size_t mostCandidates = 64;

FileFormat tryFormatOf(const fs::path &file)
{
    try {
        return formatOf(openStream(file)->readUpTo(formatHeadLength));
    } catch (const Error &) {
        return FileFormat::Other;
    }
}

bool holdsSamples(const fs::path &file)
{
    const std::string name = file.filename();
    const Role role = partsOf(name).role;
    if (role == Role::Labels || role == Role::Predictions || role == Role::ClassNames)
        return false;
    // Any zip archive or run of small bytes would pass by content, so a file that was not given needs the
    // name too.
    switch (tryFormatOf(file)) {
    case FileFormat::Zip:
        return extensionOf(name) == "npz";
    case FileFormat::Cifar:
        return extensionOf(name) == "bin";
    case FileFormat::Text:
        return isOneOf(extensionOf(name), "csv tsv txt") && isVectorTable(file);
    case FileFormat::Other:
        return false;
    default:
        return true;
    }
}

} // namespace

FileFormat formatOf(std::string_view head)
{
    if (isNpy(head))
        return FileFormat::Npy;
    if (isZip(head))
        return FileFormat::Zip;
    if (isMatlab(head))
        return FileFormat::Matlab;
    // A dark CIFAR image of class 0 can start with IDX's four bytes, but then goes on to impossible sizes.
    if (isIdx(head) &&
        !(isCifar(head) && head.substr(4, 12).find(std::string_view("\0\0", 2)) == std::string_view::npos))
        return FileFormat::Idx;
    if (looksLikeText(head))
        return FileFormat::Text;
    if (isCifar(head))
        return FileFormat::Cifar;
    return looksLikeSpoiltText(head) ? FileFormat::Text : FileFormat::Other;
}

std::vector<std::string> sampleFiles(const fs::path &folder, std::span<const std::string> names)
{
    std::vector<std::string> files;
    std::ranges::copy_if(names, std::back_inserter(files), [&](const std::string &name) {
        return !hasImageExtension(name) &&
               !(name.ends_with(".gz") && std::ranges::binary_search(names, name.substr(0, name.size() - 3)));
    });
    if (files.size() > mostCandidates)
        return {};
    std::erase_if(files, [&](const std::string &name) { return !holdsSamples(folder / name); });
    return files;
}

std::vector<std::string> tableFiles(std::span<const std::string> names)
{
    std::vector<std::string> files;
    std::ranges::copy_if(names, std::back_inserter(files), [](const std::string &name) {
        if (hasImageExtension(name))
            return false;
        const std::string extension = extensionOf(name);
        return isOneOf(extension, "csv tsv") ||
               (extension == "txt" &&
                (splitIn(name) || !heldOutWordIn(name).empty() || partsOf(name).role == Role::Labels));
    });
    return files.size() > mostCandidates ? std::vector<std::string>() : files;
}

std::vector<fs::path> trainingBatches(const fs::path &folder, std::span<const std::string> names)
{
    std::vector<std::string> batches;
    std::ranges::copy_if(names, std::back_inserter(batches), [&](const std::string &name) {
        return name.contains("batch") && splitIn(name).value_or(Split::Train) == Split::Train &&
               tryFormatOf(folder / name) == FileFormat::Cifar;
    });
    std::ranges::sort(batches, naturalLess);
    std::vector<fs::path> paths;
    std::ranges::transform(batches, std::back_inserter(paths),
                           [&](const std::string &name) { return folder / name; });
    return paths;
}

} // namespace latentlens::data
