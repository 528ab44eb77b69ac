#pragma once

#include <filesystem>
#include <string_view>

namespace latentlens {

std::string_view productVersion();

/// Folders of the running copy, found from the core library's own place, so that it can be moved.
std::filesystem::path libraryFolder();
std::filesystem::path programFolder();
/// Holds sample/ and scripts/.
std::filesystem::path resourceFolder();

/// The user's folders, by the XDG convention. They may not exist yet.
std::filesystem::path userCacheFolder();
std::filesystem::path userDataFolder();

} // namespace latentlens
