#pragma once

#include "core/data/common/Dataset.h"

#include <memory>

namespace latentlens {

enum class AngleUnit {
    Radians,
    Degrees,
    Normalised, ///< Full lock is 1.
};

/// In the order of AngleUnit.
inline const std::vector<std::string> &unitNames()
{
    static const std::vector<std::string> names{"radians", "degrees", "normalised"};
    return names;
}

/// Images whose target is a number, such as the frames of a driving log with their steering angles.
struct RegressionSet
{
    /// In the order of the table's rows, never empty, and without labels. Its info holds the rows that were
    /// left out and the findings.
    std::shared_ptr<const ImageDataset> images;
    /// One for each image: finite, and in the table's own unit.
    std::vector<double> targets;
    /// If they are angles: what the column's name, the log's format or their size suggests.
    AngleUnit likelyUnit = AngleUnit::Radians;
    bool leftIsPositive = false;

    /// Covers the images and the targets.
    std::string contentHash(Progress &progress = Progress::none()) const;
};

/// Reads a table of image names and numbers: a Udacity simulator log, a challenge table, a list of
/// "name angle" lines, or any table with a column named steering, angle or target. A folder stands for the
/// table in it.
RegressionSet openRegressionSet(const std::filesystem::path &path, Progress &progress = Progress::none());

} // namespace latentlens
