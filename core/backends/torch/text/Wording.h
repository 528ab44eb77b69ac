#pragma once

#include "core/base/Error.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace latentlens::libtorch {

/// Text from a file or a user, in quotes, cut to a readable length and without control characters.
std::string inQuotes(std::string_view text);

/// The first few, in quotes, with a count of the rest.
std::string listed(const std::vector<std::string> &names);

/// As in "3 x 32 x 32".
std::string shapeText(const std::vector<std::int64_t> &shape);

/// The one sentence of an exception of the runtime that says what went wrong.
std::string gistOf(const std::exception &error);

/// The command line that turns a model into ONNX. The weights may be empty.
std::string exportCommand(const std::string &source, const std::filesystem::path &weights = {});

Error unreadableFile(const std::filesystem::path &file, std::error_code failure);
Error damagedFile(const std::filesystem::path &file, const std::string &detail);

/// Explains why LibTorch would not load an archive. The format version is the archive's, or 0 if unknown.
Error loadFailure(const std::filesystem::path &file, const std::exception &error, const std::string &runtime,
                  std::uint64_t formatVersion);

} // namespace latentlens::libtorch
