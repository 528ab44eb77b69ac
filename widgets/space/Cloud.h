#pragma once

#include <QColor>
#include <QString>

#include <array>
#include <cstdint>
#include <vector>

namespace latentlens {

using Position = std::array<float, 3>;

/// One entry a point, non-zero for yes.
using PointMask = std::vector<std::uint8_t>;

/// The points of a view, one column a property. A point whose position is not finite is never drawn or
/// picked.
struct Cloud
{
    std::vector<Position> positions;
    std::vector<std::int32_t> classes; ///< -1 for no label. Empty if no point has one.
    std::vector<std::uint8_t> sets;    ///< Empty if all are of set 0.
    PointMask errors;                  ///< Misclassified points. Empty if there are none.

    int size() const { return int(positions.size()); }
    int classOf(std::size_t point) const { return point < classes.size() ? classes[point] : -1; }
    int setOf(std::size_t point) const { return point < sets.size() ? sets[point] : 0; }
    bool isError(std::size_t point) const { return point < errors.size() && errors[point]; }
};

/// A line from one point to another that was made of it.
struct Link
{
    int from = 0;
    int to = 0;
};

struct Centroid
{
    int classIndex = -1;
    QString name;
    Position position{};
    float radius = 0; ///< Of its dispersion shell, in the cloud's units. No shell for 0 or NaN.
};

/// The colours of any other grouping of the points.
struct GroupLooks
{
    std::vector<QColor> palette;
    std::vector<std::uint8_t> places; ///< For each point, in the palette.
    std::vector<std::pair<QString, QColor>> keys;

    std::size_t placeOf(std::size_t point) const { return point < places.size() ? places[point] : 0; }
};

enum class ColourBy { Class, Set, Score, Group };

} // namespace latentlens
