#pragma once

// Each value is a vector with one lane for each image, so every operation fills its registers whatever the
// layer's size. Offsets count floats, and counts count vectors. This header includes nothing, since the files
// that implement it are compiled for instructions that not every processor has.
namespace latentlens::libtorch::lanes {

enum class Activation { None, Relu, Tanh, Sigmoid, LogSigmoid };

/// Runs of vectors, each at its own offset.
template <typename Float>
struct Runs
{
    Float *start;
    const int *offsets;
    int count;
};

/// target[r][j] += the sum over k of scalars[r * targetStride + k * sourceStride] * source[k][j].
/// The target's runs may overlap.
struct Product
{
    const float *scalars;
    int targetStride;
    int sourceStride;
    Runs<const float> source;
    Runs<float> target;
    int length;
};

/// sums[r][k] += the sum over p of gradients[r][p] * (input[k] at positions[p]), lane by lane.
struct Correlation
{
    Runs<const float> gradients;
    Runs<const float> input;
    const int *positions;
    int positionCount;
    float *sums;
};

struct Kernels
{
    int lanes;
    void (*multiply)(const Product &product);
    void (*correlate)(const Correlation &correlation);
    void (*fill)(float *values, int count, float value);
    void (*addUp)(const float *values, int count, float *sum);
    void (*activate)(Activation activation, float *values, int count);
    void (*activateBack)(Activation activation, const float *outputs, float *gradients, int count);
    /// Averages squares of 2 x 2 from two rows into one of this width.
    void (*pool)(const float *upper, const float *lower, float *pooled, int width);
    void (*poolBack)(float *upper, float *lower, const float *pooled, int width);
};

/// Null on other architectures. The caller makes sure that the processor has the instructions.
const Kernels *avx2Kernels();
const Kernels *avx512Kernels();

} // namespace latentlens::libtorch::lanes
