#pragma once

#include "core/metrics/algebra/Kernels.h"
#include "core/metrics/neighbours/Neighbours.h"

namespace latentlens {

/// A run of positions in References::rows.
struct Positions
{
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t size() const { return end - begin; }
    bool contains(std::int64_t position) const { return begin <= position && position < end; }
};

/// The rows to search among, class after class. Equal vectors of a class stand once, or a collapsed model
/// would make every pair a tie that has to be settled.
struct References
{
    References(const RowsView &vectors, std::span<const int> classes, Progress &progress);

    const float *vectorOf(std::int32_t row) const { return values + row * stride; }
    /// The rows without a class are one more group after the classes.
    int classCount() const { return int(starts.size()) - 2; }
    Positions group(int index) const { return {starts[index], starts[index + 1]}; }

    const float *values;
    std::int64_t stride;
    int dimensions;
    std::vector<std::int32_t> rows;
    std::vector<std::int64_t> starts;
    std::vector<std::int32_t> nextEqual; ///< For each row, the next of its class with its vector, or noRow.
};

/// The positions that one query may find.
struct Allowed
{
    Allowed(const References &references, NeighbourSearch::Scope scope, int classIndex);

    bool contains(std::int64_t position) const
    {
        return range.contains(position) && !except.contains(position);
    }

    Positions range;
    Positions except;
};

/// Bounds the relative error of a single-precision sum of this many squares or products, with room to spare.
inline double roundingOf(int dimensions)
{
    return (dimensions + 16) * 0x1p-24 * 1.01;
}

/// One query's best rows so far, by their exact distances.
class Collector
{
public:
    /// Fills `best`, which holds squared distances until finish().
    Collector(const References &references, const float *query, std::span<Neighbour> best, double radius);

    const float *query() const { return m_query; }
    /// No row with a greater squared distance is wanted any more.
    double worst() const { return m_best.back().distance; }
    /// The same for a squared distance that was summed from differences in single precision.
    float limit() const { return m_limit; }

    void offer(std::int32_t row);
    void finish();

private:
    bool insert(std::int32_t row, double squared);
    void updateLimit();

    const References *m_references;
    const Kernels *m_kernels = &kernels();
    const float *m_query;
    std::span<Neighbour> m_best;
    float m_limit = 0;
};

/// A float that is not below the value, even after values near zero have been lost.
float roundedUp(double value);

} // namespace latentlens
