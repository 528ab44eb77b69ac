#pragma once

#include "core/base/Files.h"
#include "core/data/OpenDataset.h"
#include "tests/support/TestSupport.h"

#include <fmt/format.h>

namespace latentlens::test {

namespace fs = std::filesystem;

/// Creates the folders too, and does not sync.
void put(const fs::path &file, std::string_view contents);
/// A valid image of one pixel under each name.
void putImages(const fs::path &folder, const std::vector<std::string> &names);

/// In name order, without the expected results that end in .npy if asked.
std::vector<fs::path> filesOf(const fs::path &folder, bool withNpy = true);

/// "key=label key=label", with "-" for no label. A vector adds its values and any prediction:
/// "0=cat(1,2)>dog".
std::string describe(const Dataset &set);
/// The same, or the message of the error.
std::string describe(const fs::path &path);

bool hasFinding(const Dataset &set, std::string_view code);
const ImageDataset &imagesOf(const std::shared_ptr<const Dataset> &set);

/// The largest difference, on a scale of 0..255, from a file that make_images.py wrote. Infinite if the sizes
/// differ.
double differenceFrom(const fs::path &expected, const cv::Mat &image);

} // namespace latentlens::test
