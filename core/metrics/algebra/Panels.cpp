#include "core/metrics/algebra/Panels.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/metrics/algebra/Panels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace latentlens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Six rows by two vectors: twelve sums, two operands and a broadcast fit sixteen registers.
constexpr int tileRows = 6;

template <int Rows, typename T>
HWY_INLINE void multiplyTile(const T *rows, std::int64_t rowStride, const T *left, const T *right,
                             std::int64_t depth, T *products, std::int64_t productStride)
{
    const hn::CappedTag<T, Panels<T>::width> tag;
    hn::Vec<decltype(tag)> sums[Rows][2];
#pragma GCC unroll 6
    for (int row = 0; row < Rows; ++row)
        sums[row][0] = sums[row][1] = hn::Zero(tag);
#pragma GCC unroll 2
    for (std::int64_t d = 0; d < depth; ++d) {
        const auto first = hn::Load(tag, left + d * Panels<T>::width);
        const auto second = hn::Load(tag, right + d * Panels<T>::width);
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
            const auto factor = hn::Set(tag, rows[row * rowStride + d]);
            sums[row][0] = hn::MulAdd(factor, first, sums[row][0]);
            sums[row][1] = hn::MulAdd(factor, second, sums[row][1]);
        }
    }
#pragma GCC unroll 6
    for (int row = 0; row < Rows; ++row) {
        hn::StoreU(sums[row][0], tag, products + row * productStride);
        hn::StoreU(sums[row][1], tag, products + row * productStride + hn::Lanes(tag));
    }
}

template <typename T>
void multiplyPanels(const T *rows, std::int64_t rowCount, std::int64_t rowStride, const T *panels,
                    std::int64_t depth, std::int64_t columns, T *products)
{
    constexpr std::int64_t width = Panels<T>::width;
    const auto lanes = std::int64_t(hn::Lanes(hn::CappedTag<T, width>()));
    const auto start = [&](std::int64_t column) {
        return panels + column / width * width * depth + column % width;
    };
    for (std::int64_t column = 0; column < columns; column += 2 * lanes) {
        const T *left = start(column);
        const T *right = start(column + lanes);
        std::int64_t row = 0;
        for (; row + tileRows <= rowCount; row += tileRows) {
            multiplyTile<tileRows>(rows + row * rowStride, rowStride, left, right, depth,
                                   products + row * columns + column, columns);
        }
        for (; row < rowCount; ++row) {
            multiplyTile<1>(rows + row * rowStride, rowStride, left, right, depth,
                            products + row * columns + column, columns);
        }
    }
}

} // namespace
} // namespace latentlens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace latentlens {

template <typename T>
Panels<T>::Panels(const T *values, std::int64_t depth, std::int64_t columns, std::int64_t depthStride,
                  std::int64_t columnStride)
    : m_depth(depth)
    , m_paddedColumns((columns + 2 * width - 1) / (2 * width) * (2 * width))
    , m_storage(m_paddedColumns * depth + width)
    , m_values(m_storage.data())
{
    while (std::uintptr_t(m_values) % (width * sizeof(T)) != 0)
        ++m_values;
    for (std::int64_t first = 0; first < columns; first += width) {
        const std::int64_t filled = std::min(width, columns - first);
        for (std::int64_t d = 0; d < depth; ++d) {
            const T *from = values + d * depthStride + first * columnStride;
            T *to = m_values + first * depth + d * width;
            if (columnStride == 1 && filled == width) {
                std::memcpy(to, from, width * sizeof(T));
                continue;
            }
            for (std::int64_t column = 0; column < filled; ++column)
                to[column] = from[column * columnStride];
        }
    }
}

template <typename T>
void Panels<T>::multiply(const T *rows, std::int64_t rowCount, std::int64_t rowStride, T *products) const
{
    HWY_EXPORT_T(Table, multiplyPanels<T>);
    HWY_DYNAMIC_DISPATCH_T(Table)(rows, rowCount, rowStride, m_values, m_depth, m_paddedColumns, products);
}

template class Panels<float>;
template class Panels<double>;

} // namespace latentlens
#endif
