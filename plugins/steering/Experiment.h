#pragma once

#include "core/data/RegressionSet.h"
#include "plugins/steering/Baseline.h"
#include "plugins/steering/Changes.h"
#include "plugins/steering/SteeringModel.h"

#include <cmath>

namespace latentlens::steering {

struct Design
{
    RegressionSet log;
    Preprocessing preprocessing;
    std::int64_t stride = 1;
    std::vector<Group> groups; ///< By rising size.
    int draws = 1;
    std::uint64_t seed = 0;
    ChangeOptions changes;
    double outputFactor = 1;        ///< From the model's unit to the log's.
    std::vector<double> thresholds; ///< Rising.

    /// Upright and in 8 bits.
    cv::Mat readFrame(std::int64_t sample) const;
    /// Refuses a frame that is smaller than the crop.
    cv::Mat readCropped(std::int64_t sample) const;
    /// Without its folders, which depend on where the log lies.
    std::string frameName(std::int64_t sample) const;
};

struct Frame
{
    std::int64_t sample = 0;
    double angle = 0;
    double prediction = 0;

    double deviation() const { return std::abs(prediction - angle); }
};

/// One changed frame. All angles are in the log's unit.
struct Row
{
    Frame untouched;
    Change change;
    double prediction = 0;

    double expected() const { return change.expected(untouched.angle); }
    /// The paper's steering angle deviation.
    double deviation() const { return std::abs(prediction - expected()); }
    double addedDeviation() const { return deviation() - untouched.deviation(); }
    /// How far the answer moved, which needs no label.
    double drift() const { return std::abs(prediction - change.expected(untouched.prediction)); }
};

struct Observations
{
    std::vector<Frame> frames;
    std::vector<SkippedSample> unreadable;
    Baseline baseline;
    std::vector<Row> rows; ///< By group, then frame, then draw.
    /// INC, with a row for each of those and a column for each threshold.
    Eigen::Array<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> inc;
    std::size_t rowsPerGroup = 0;
};

/// Runs the untouched frames, and then every group on every frame.
Observations runExperiment(const Design &design, const SteeringModel &model, Progress &progress);

} // namespace latentlens::steering
