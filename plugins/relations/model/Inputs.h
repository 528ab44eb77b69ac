#pragma once

#include <Eigen/Core>

#include <limits>
#include <span>
#include <string>
#include <vector>

namespace latentlens::relations {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr std::int64_t mostValuesPerSample = 1'000'000;
/// Relations that single out elements are for samples of at most this many values.
inline constexpr int mostElements = 64;

/// Empty for a scalar.
using Shape = std::vector<int>;

std::int64_t sizeOf(const Shape &shape);

/// One input's values, with the last axis running fastest.
struct Block
{
    Shape shape;
    Eigen::VectorXd values;
};

/// One block for each input.
using Sample = std::vector<Block>;
using Samples = std::vector<Sample>;

struct Input
{
    std::string name;
    Shape shape;
    std::vector<std::string> axes; ///< For wording only. May be empty.
    double lowest = -infinity;     ///< No follow-up may leave these limits.
    double highest = infinity;
    double magnitude = 1; ///< The root mean square of its values, once measured.
};

/// All that the search is told about a subject.
struct Signature
{
    std::vector<Input> inputs;
    bool anyShape = false; ///< It takes grids of other shapes too, such as a transposed one.
    double tolerance = 1e-6;

    int count() const { return int(inputs.size()); }
    std::int64_t size() const;
    bool admits(const Sample &sample) const;
    bool hasSameInputs(const Signature &other) const;
    /// "eta[30,10,20], G".
    std::string describe() const;

    /// The input that holds an axis's coordinates, or -1. Each axis of a grid takes the first vector of its
    /// length that no earlier axis took.
    int coordinatesOf(int input, int axis) const;
    std::string axisName(int input, int axis) const;

    void measure(std::span<const Sample> samples);
};

} // namespace latentlens::relations
