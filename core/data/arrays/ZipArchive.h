#pragma once

#include "core/data/common/ByteSource.h"

#include <cstdio>

struct zip;

namespace latentlens::data {

bool isZip(std::string_view head);

class ZipArchive
{
public:
    explicit ZipArchive(std::filesystem::path file);

    std::vector<std::string> names() const;
    /// The stream must not outlive the archive, but what its rest() returns may. An entry that is stored
    /// without compression is then read in place.
    std::unique_ptr<ByteStream> open(const std::string &name) const;

private:
    std::filesystem::path m_path;
    std::FILE *m_file = nullptr; ///< Owned by the archive.
    std::unique_ptr<zip, void (*)(zip *)> m_archive;
};

} // namespace latentlens::data
