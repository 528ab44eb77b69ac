#pragma once

#include "core/backends/torch/lanes/Kernels.h"

namespace latentlens::libtorch::lanes {

/// The Set names the vectors of floats and of integers, and how many of them a tile may keep in registers.
template <typename Set>
class KernelsFor
{
    using Vector = typename Set::Vector;
    using Integers = typename Set::Integers;
    static constexpr int lanes = sizeof(Vector) / sizeof(float);

    static const Vector *at(const float *values) { return reinterpret_cast<const Vector *>(values); }
    static Vector *at(float *values) { return reinterpret_cast<Vector *>(values); }

    template <int Rows, int Columns>
    static void multiplyTile(const Product &product, int row, int column)
    {
        Vector sums[Rows][Columns] = {};
        const long targetStride = product.targetStride;
        const float *scalars = product.scalars + row * targetStride;
        for (int k = 0; k < product.source.count; ++k, scalars += product.sourceStride) {
            const Vector *source = at(product.source.start + product.source.offsets[k]) + column;
#pragma GCC unroll 8
            for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
                for (int c = 0; c < Columns; ++c)
                    sums[r][c] += scalars[r * targetStride] * source[c];
            }
        }
#pragma GCC unroll 8
        for (int r = 0; r < Rows; ++r) {
            Vector *target = at(product.target.start + product.target.offsets[row + r]) + column;
#pragma GCC unroll 8
            for (int c = 0; c < Columns; ++c)
                target[c] += sums[r][c];
        }
    }

    template <int Rows, int Columns>
    static void multiplyRows(const Product &product, int row, int column)
    {
        for (; row + Rows <= product.target.count; row += Rows)
            multiplyTile<Rows, Columns>(product, row, column);
        if constexpr (Rows > 1)
            multiplyRows<(Rows > 2 ? Rows - 2 : 1), Columns>(product, row, column);
    }

    static void multiply(const Product &product)
    {
        int column = 0;
        for (; column + Set::tile <= product.length; column += Set::tile)
            multiplyRows<6, Set::tile>(product, 0, column);
        for (; column < product.length; ++column)
            multiplyRows<8, 1>(product, 0, column);
    }

    template <int Rows, int Columns>
    static void correlateTile(const Correlation &correlation, int row, int column)
    {
        Vector sums[Rows][Columns] = {};
        const auto &[gradients, input, positions, positionCount, totals] = correlation;
        for (int p = 0; p < positionCount; ++p) {
            const float *patch = input.start + positions[p];
#pragma GCC unroll 8
            for (int c = 0; c < Columns; ++c) {
                const Vector value = *at(patch + input.offsets[column + c]);
#pragma GCC unroll 8
                for (int r = 0; r < Rows; ++r)
                    sums[r][c] += at(gradients.start + gradients.offsets[row + r])[p] * value;
            }
        }
#pragma GCC unroll 8
        for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
            for (int c = 0; c < Columns; ++c)
                at(totals)[long(row + r) * input.count + column + c] += sums[r][c];
        }
    }

    template <int Rows>
    static void correlateRows(const Correlation &correlation, int row)
    {
        constexpr int columns = 5;
        for (; row + Rows <= correlation.gradients.count; row += Rows) {
            int column = 0;
            for (; column + columns <= correlation.input.count; column += columns)
                correlateTile<Rows, columns>(correlation, row, column);
            for (; column < correlation.input.count; ++column)
                correlateTile<Rows, 1>(correlation, row, column);
        }
        if constexpr (Rows > 1)
            correlateRows<Rows / 2>(correlation, row);
    }

    static void correlate(const Correlation &correlation) { correlateRows<Set::tile>(correlation, 0); }

    static void fill(float *values, int count, float value)
    {
        for (int i = 0; i < count; ++i)
            at(values)[i] = Vector{} + value;
    }

    static void addUp(const float *values, int count, float *sum)
    {
        Vector total{};
        for (int i = 0; i < count; ++i)
            total += at(values)[i];
        *at(sum) += total;
    }

    /// For x up to 0: a power of two, times Taylor's series for the rest.
    static Vector exponential(Vector x)
    {
        x = x < -87.0F ? Vector{} - 87.0F : x;
        const Integers power = __builtin_convertvector(x * 1.44269504F - 0.5F, Integers);
        const Vector whole = __builtin_convertvector(power, Vector);
        const Vector rest = x - whole * 0.693359375F + whole * 2.12194440e-4F;
        Vector series = Vector{} + 1.0F;
#pragma GCC unroll 8
        for (int term = 7; term > 0; --term)
            series = 1.0F + series * rest * (1.0F / float(term));
        return series * __builtin_bit_cast(Vector, (power + 127) << 23);
    }

    /// log(1 + x) for x in 0..1, by the series of 2 artanh(x / (2 + x)).
    static Vector logOnePlus(Vector x)
    {
        const Vector ratio = x / (2.0F + x);
        Vector series{};
#pragma GCC unroll 8
        for (int power = 13; power > 0; power -= 2)
            series = 2.0F / float(power) + series * (ratio * ratio);
        return ratio * series;
    }

    static Vector decay(Vector x) { return exponential(x < 0.0F ? x : -x); }

    static Vector sigmoid(Vector x)
    {
        const Vector small = decay(x);
        return (x < 0.0F ? small : Vector{} + 1.0F) / (1.0F + small);
    }

    static void activate(Activation activation, float *values, int count)
    {
        const auto apply = [&](auto function) {
            for (int i = 0; i < count; ++i)
                at(values)[i] = function(at(values)[i]);
        };
        switch (activation) {
        case Activation::None:
            return;
        case Activation::Relu:
            return apply([](Vector x) { return x < 0.0F ? Vector{} : x; });
        case Activation::Tanh:
            return apply([](Vector x) { return 2.0F * sigmoid(2.0F * x) - 1.0F; });
        case Activation::Sigmoid:
            return apply([](Vector x) { return sigmoid(x); });
        case Activation::LogSigmoid:
            return apply([](Vector x) { return (x < 0.0F ? x : Vector{}) - logOnePlus(decay(x)); });
        }
    }

    static void activateBack(Activation activation, const float *outputs, float *gradients, int count)
    {
        const auto apply = [&](auto function) {
            for (int i = 0; i < count; ++i)
                at(gradients)[i] = function(at(outputs)[i], at(gradients)[i]);
        };
        switch (activation) {
        case Activation::None:
            return;
        case Activation::Relu:
            return apply([](Vector y, Vector gradient) { return y > 0.0F ? gradient : Vector{}; });
        case Activation::Tanh:
            return apply([](Vector y, Vector gradient) { return gradient * (1.0F - y * y); });
        case Activation::Sigmoid:
            return apply([](Vector y, Vector gradient) { return gradient * y * (1.0F - y); });
        case Activation::LogSigmoid:
            return apply([](Vector y, Vector gradient) { return gradient * (1.0F - exponential(y)); });
        }
    }

    static void pool(const float *upper, const float *lower, float *pooled, int width)
    {
        for (long x = 0; x < width; ++x)
            at(pooled)[x] =
                0.25F * (at(upper)[2 * x] + at(upper)[2 * x + 1] + at(lower)[2 * x] + at(lower)[2 * x + 1]);
    }

    static void poolBack(float *upper, float *lower, const float *pooled, int width)
    {
        for (long x = 0; x < width; ++x)
            at(upper)[2 * x] = at(upper)[2 * x + 1] = at(lower)[2 * x] = at(lower)[2 * x + 1] =
                0.25F * at(pooled)[x];
    }

public:
    static constexpr Kernels kernels{lanes,    multiply,     correlate, fill,    addUp,
                                     activate, activateBack, pool,      poolBack};
};

} // namespace latentlens::libtorch::lanes
