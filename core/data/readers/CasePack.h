#pragma once

#include "core/data/common/Dataset.h"

#include <memory>

// A campaign's labelled pictures in one file that only grows. docs/project-format.md describes it.
namespace latentlens {

/// Such a set's labelNames are all the classes of the study that it was found in, in their order.
inline constexpr const char *campaignFormat = "corner cases";

std::string casePackHeader(std::span<const std::string> classNames);
/// The image is 8-bit grey or RGB.
std::string casePackRecord(const cv::Mat &image, int label);

bool looksLikeCasePack(std::string_view head);
/// Holds the records that are whole at this moment, which may be none. Their keys count from 0.
std::shared_ptr<const ImageDataset> openCasePack(const std::filesystem::path &file);

} // namespace latentlens
