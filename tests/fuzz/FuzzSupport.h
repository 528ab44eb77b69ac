#pragma once

#include "core/base/Error.h"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string_view>

namespace latentlens::fuzz {

inline std::string_view asText(const std::uint8_t *data, std::size_t size)
{
    return {reinterpret_cast<const char *>(data), size};
}

/// Writes a file into a folder of this process's own, under the temporary folder that run.sh removes.
inline std::filesystem::path scratchFile(const std::filesystem::path &name, std::string_view contents)
{
    static const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / std::to_string(::getpid());
    std::filesystem::path file = folder / name;
    std::filesystem::create_directories(file.parent_path());
    // Truncating a file makes some file systems wait for the disk.
    std::filesystem::remove(file);
    std::ofstream(file, std::ios::binary) << contents;
    return file;
}

inline void require(bool holds)
{
    if (!holds)
        std::abort();
}

/// A parser may refuse its input, but only with an Error that says why and what to do.
template <typename Action>
int allowingRefusal(const Action &action)
{
    try {
        action();
    } catch (const Error &error) {
        require(error.kind() != Error::Kind::Internal && !error.cause().empty() && !error.remedy().empty());
    }
    return 0;
}

} // namespace latentlens::fuzz
