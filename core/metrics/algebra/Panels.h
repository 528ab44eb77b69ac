#pragma once

#include <cstdint>
#include <vector>

namespace latentlens {

/// The right-hand side of a matrix product, laid out for the vector units: the columns go in panels one cache
/// line wide, and each panel holds all its depth in one run.
template <typename T>
class Panels
{
public:
    static constexpr std::int64_t width = 64 / sizeof(T);

    /// Element (d, c) is read from values[d * depthStride + c * columnStride].
    Panels(const T *values, std::int64_t depth, std::int64_t columns, std::int64_t depthStride,
           std::int64_t columnStride);
    Panels(const Panels &) = delete;
    Panels &operator=(const Panels &) = delete;

    /// The columns, padded with zeros to whole pairs of panels.
    std::int64_t paddedColumns() const { return m_paddedColumns; }

    /// Writes rowCount x paddedColumns() products.
    void multiply(const T *rows, std::int64_t rowCount, std::int64_t rowStride, T *products) const;

private:
    std::int64_t m_depth;
    std::int64_t m_paddedColumns;
    std::vector<T> m_storage;
    T *m_values; ///< The first whole cache line of the storage.
};

extern template class Panels<float>;
extern template class Panels<double>;

} // namespace latentlens
