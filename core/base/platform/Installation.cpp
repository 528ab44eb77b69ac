#include "core/base/Installation.h"

#include <dlfcn.h>

#include <cstdlib>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

fs::path userFolder(const char *variable, const char *underHome)
{
    if (const char *chosen = std::getenv(variable); chosen && *chosen == '/')
        return fs::path(chosen) / "latentlens";
    const char *home = std::getenv("HOME");
    return (home && *home ? fs::path(home) / underHome : fs::temp_directory_path()) / "latentlens";
}

} // namespace

std::string_view productVersion()
{
    return LATENTLENS_VERSION;
}

fs::path libraryFolder()
{
    Dl_info library{};
    ::dladdr(reinterpret_cast<void *>(&userFolder), &library);
    return fs::weakly_canonical(library.dli_fname).parent_path();
}

fs::path programFolder()
{
    return libraryFolder().parent_path() / "bin";
}

fs::path resourceFolder()
{
    return libraryFolder().parent_path() / "share" / "latentlens";
}

fs::path userCacheFolder()
{
    return userFolder("XDG_CACHE_HOME", ".cache");
}

fs::path userDataFolder()
{
    return userFolder("XDG_DATA_HOME", ".local/share");
}

} // namespace latentlens
