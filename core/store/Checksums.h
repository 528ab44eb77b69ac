#pragma once

#include <cstdint>
#include <filesystem>

// A run's folder lists the XXH3 of each of its files, since a damaged array still reads as numbers.
namespace latentlens {

bool hasChecksums(const std::filesystem::path &runFolder);
void writeChecksums(const std::filesystem::path &runFolder);

/// Refuses a listed file that has changed or gone. With a name, it looks at that file alone.
void verifyChecksums(const std::filesystem::path &runFolder, const std::string &name = {});

std::uint64_t checksumOfRange(const std::filesystem::path &file, std::uint64_t begin, std::uint64_t end);

} // namespace latentlens
