#pragma once

#include "core/data/arrays/Array.h"
#include "core/data/common/Dataset.h"

namespace latentlens::data {

/// The arrays of one set, wherever they were found.
struct SetArrays
{
    Array samples;
    std::optional<Array> labels;
    std::optional<Array> predictions;
    std::optional<Array> classNames;
    std::optional<Array> ids;         ///< One for each sample.
    std::optional<Array> scores;      ///< For each class, where the predictions are not those.
    std::filesystem::path labelsFile; ///< Of any format, in place of the array of labels.
};

/// Reads an array of samples, after checking its shape against the limits for vectors or images.
Array readSamples(ByteStream &stream, Progress &progress);

/// Vectors if the samples have two axes, and images if they have more.
std::shared_ptr<const Dataset> makeArraySet(DatasetInfo info, const SetArrays &arrays, Progress &progress);

} // namespace latentlens::data
