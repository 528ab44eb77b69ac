#pragma once

#include "core/extraction/TableImages.h"
#include "core/model/Examples.h"

#include <functional>

namespace latentlens {

/// Decodes and preprocesses images on all threads, and leaves labels and targets to the caller. More than
/// fits in memory is refused at once. With a list, an image that cannot be read is left out and its number
/// and the reason are added there; without one it is an Error.
Examples loadImages(int count, const std::function<DecodedImage(int)> &image,
                    const Preprocessing &preprocessing, Progress &progress,
                    std::vector<std::pair<int, std::string>> *unreadable = nullptr);

/// The rows of a project's set that have a label, in their order.
Examples loadExamples(const TableImages &images, const SampleTable &table, const Preprocessing &preprocessing,
                      Progress &progress);

} // namespace latentlens
