#pragma once

#include "core/base/Files.h"
#include "tests/app/Cli.h"

namespace latentlens::test {

/// The kind is "sound" or "faulty".
inline std::filesystem::path userPlugins(const std::string &kind)
{
    return programFolder().parent_path() / "tests/user-plugins" / kind;
}

inline void namePluginFolders(const std::string &folders)
{
    qputenv("LATENTLENS_PLUGIN_PATH", folders);
}

/// Two flat images, whose means are 0.8 and 0.2.
inline std::filesystem::path writeFlatImages(const std::filesystem::path &folder)
{
    for (const auto &[name, grey] : {std::pair("a/light.pgm", 204), {"b/dark.pgm", 51}}) {
        createFolders((folder / name).parent_path());
        writeFile(folder / name, "P5 4 4 255\n" + std::string(16, char(grey)));
    }
    return folder;
}

} // namespace latentlens::test
