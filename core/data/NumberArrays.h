#pragma once

#include "core/base/Matrix.h"

#include <filesystem>
#include <map>
#include <string>

namespace latentlens {

/// The arrays of an .npz archive by name, or an .npy file's under its stem. They may hold any type of
/// number, and must have two axes.
std::map<std::string, RowMatrix> readMatrices(const std::filesystem::path &file);

} // namespace latentlens
