#include "core/metrics/neighbours/References.h"

#include "core/base/Hash.h"
#include "core/base/Parallel.h"
#include "core/metrics/algebra/ClassRows.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace latentlens {
namespace {

std::vector<std::size_t> hashRows(const RowsView &vectors, Progress &progress)
{
    std::vector<std::size_t> hashes(vectors.rows());
    parallelFor(vectors.rows(), 8192, [&](std::int64_t begin, std::int64_t end) {
        progress.checkpoint();
        for (std::int64_t row = begin; row < end; ++row) {
            hashes[row] = quickHash(std::as_bytes(std::span(vectors.row(row).data(), vectors.cols())));
        }
    });
    return hashes;
}

/// Links equal vectors in the order of their rows, and returns the first of each.
std::vector<std::int32_t> linkEqualRows(References &references, RowList rows,
                                        std::span<const std::size_t> hashes)
{
    std::vector<std::int32_t> latest(std::bit_ceil(2 * rows.size() + 1), noRow);
    const std::size_t mask = latest.size() - 1;
    const auto equal = [&](std::int32_t a, std::int32_t b) {
        return hashes[a] == hashes[b] && std::memcmp(references.vectorOf(a), references.vectorOf(b),
                                                     references.dimensions * sizeof(float)) == 0;
    };
    std::vector<std::int32_t> distinct;
    for (const std::int32_t row : rows) {
        std::size_t slot = hashes[row] & mask;
        while (latest[slot] != noRow && !equal(latest[slot], row))
            slot = (slot + 1) & mask;
        if (latest[slot] == noRow)
            distinct.push_back(row);
        else
            references.nextEqual[latest[slot]] = row;
        latest[slot] = row;
    }
    return distinct;
}

} // namespace

References::References(const RowsView &vectors, std::span<const int> classes, Progress &progress)
    : values(vectors.data())
    , stride(vectors.outerStride())
    , dimensions(int(vectors.cols()))
    , starts{0}
    , nextEqual(vectors.rows(), noRow)
{
    const ClassRows classRows =
        classes.empty() ? ClassRows(std::vector(vectors.rows(), noClass)) : ClassRows(classes);
    const std::vector<std::size_t> hashes = hashRows(vectors, progress);
    std::vector<std::vector<std::int32_t>> groups(classRows.classCount() + 1);
    parallelFor(std::ssize(groups), 1, [&](std::int64_t index, std::int64_t) {
        groups[index] =
            linkEqualRows(*this, classRows.of(index < classRows.classCount() ? int(index) : noClass), hashes);
    });
    for (const std::vector<std::int32_t> &distinct : groups) {
        rows.append_range(distinct);
        starts.push_back(std::ssize(rows));
    }
}

Allowed::Allowed(const References &references, NeighbourSearch::Scope scope, int classIndex)
{
    const bool known = classIndex >= 0 && classIndex < references.classCount();
    const Positions own = known ? references.group(classIndex) : Positions();
    if (scope == NeighbourSearch::Scope::AllRows) {
        range = {0, references.starts.back()};
    } else if (scope == NeighbourSearch::Scope::WithinClass) {
        range = own;
    } else if (classIndex >= 0) {
        range = {0, references.starts[references.classCount()]};
        except = own;
    }
}

Collector::Collector(const References &references, const float *query, std::span<Neighbour> best,
                     double radius)
    : m_references(&references)
    , m_query(query)
    , m_best(best)
{
    std::ranges::fill(m_best, Neighbour{noRow, radius * radius});
    updateLimit();
}

void Collector::offer(std::int32_t row)
{
    const double squared =
        m_kernels->exactSquaredDistance(m_query, m_references->vectorOf(row), m_references->dimensions);
    while (row != noRow && insert(row, squared))
        row = m_references->nextEqual[row];
    updateLimit();
}

bool Collector::insert(std::int32_t row, double squared)
{
    // Unsigned, noRow comes after every row.
    const auto beats = [&](const Neighbour &other) {
        return squared < other.distance ||
               (squared == other.distance && std::uint32_t(row) < std::uint32_t(other.row));
    };
    std::size_t place = m_best.size() - 1;
    if (!beats(m_best[place]))
        return false;
    for (; place > 0 && beats(m_best[place - 1]); --place)
        m_best[place] = m_best[place - 1];
    m_best[place] = {row, squared};
    return true;
}

void Collector::updateLimit()
{
    m_limit = roundedUp(worst() * (1 + roundingOf(m_references->dimensions)));
}

void Collector::finish()
{
    for (Neighbour &neighbour : m_best)
        neighbour.distance = neighbour.row == noRow ? undefined : std::sqrt(neighbour.distance);
}

float roundedUp(double value)
{
    const double raised = value + std::abs(value) * 0x1p-22 + 0x1p-105;
    return std::abs(raised) < 1e38 ? float(raised) : HUGE_VALF;
}

} // namespace latentlens
