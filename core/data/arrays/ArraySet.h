#pragma once

#include "core/data/Dataset.h"
#include "core/data/arrays/Array.h"

namespace latentlens::data {

/// The arrays of one set, wherever they were found.
struct SetArrays
{
    Array samples;
    std::optional<Array> labels;
    std::optional<Array> predictions;
    std::optional<Array> classNames;
    std::optional<Array> ids;         ///< One for each sample.
    std::filesystem::path labelsFile; ///< Of any format, in place of the array of labels.
};

/// Reads an array of samples, after checking its shape against the limits for vectors or images.
Array readSamples(ByteStream &stream, Progress &progress);

/// Vectors if the samples have two axes, and images if they have more.
std::shared_ptr<const Dataset> makeArraySet(DatasetInfo info, const SetArrays &arrays, Progress &progress);

/// The labels of an .npy file, spelled as text. Throws unless there is one for each sample.
std::vector<std::string> readLabelArray(const std::filesystem::path &file, std::int64_t samples,
                                        Progress &progress);

} // namespace latentlens::data
