#include "core/data/folders/Listing.h"

#include "core/data/common/Names.h"
#include "core/data/common/Refusals.h"

#include <fmt/format.h>

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>

namespace latentlens::data {
namespace fs = std::filesystem;
namespace {

bool isFolder(DIR *folder, const dirent &entry)
{
    if (entry.d_type != DT_LNK && entry.d_type != DT_UNKNOWN)
        return entry.d_type == DT_DIR;
    struct stat status{};
    return ::fstatat(::dirfd(folder), entry.d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

Error listingError(const fs::path &folder, int errorNumber)
{
    return inputError(
        folder, fmt::format("The folder cannot be read: {}.", std::generic_category().message(errorNumber)),
        "Check its permissions and the disk that it is on.");
}

} // namespace

Listing listFolder(const fs::path &folder, Progress &progress, std::int64_t seenBefore)
{
    const auto close = [](DIR *opened) { ::closedir(opened); };
    const std::unique_ptr<DIR, decltype(close)> stream(::opendir(folder.c_str()));
    if (!stream)
        throw listingError(folder, errno);
    Listing listing;
    for (std::int64_t seen = 0;; ++seen) {
        if (seen % 4096 == 0)
            progress.step("Listing files", seenBefore + std::ssize(listing.files), 0);
        errno = 0;
        const dirent *entry = ::readdir(stream.get());
        if (!entry && errno != 0)
            throw listingError(folder, errno);
        if (!entry)
            break;
        if (!isLitter(entry->d_name))
            (isFolder(stream.get(), *entry) ? listing.folders : listing.files).emplace_back(entry->d_name);
    }
    std::ranges::sort(listing.files);
    std::ranges::sort(listing.folders);
    return listing;
}

Listing tryListFolder(const fs::path &folder, Progress &progress)
{
    try {
        return listFolder(folder, progress);
    } catch (const Error &error) {
        if (error.kind() != Error::Kind::Input)
            throw;
        return {};
    }
}

std::vector<fs::path> filesIn(const fs::path &folder, int levels)
{
    const Listing listing = tryListFolder(folder);
    std::vector<fs::path> files;
    files.reserve(listing.files.size());
    for (const std::string &name : listing.files)
        files.push_back(folder / name);
    if (levels > 0) {
        for (const std::string &name : listing.folders)
            std::ranges::move(filesIn(folder / name, levels - 1), std::back_inserter(files));
    }
    return files;
}

fs::path folderOf(const fs::path &path)
{
    fs::path whole = fs::absolute(path);
    while (whole.has_relative_path() && (!whole.has_filename() || whole.filename() == "."))
        whole = whole.parent_path();
    return whole.filename() == ".." ? whole / ".." : whole.parent_path();
}

} // namespace latentlens::data
