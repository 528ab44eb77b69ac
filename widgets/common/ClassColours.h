#pragma once

#include <QColor>

#include <vector>

namespace latentlens {

/// A class's one colour: safe for colour-blind readers up to 10 classes, from an extended palette up to 50.
/// Past that, only pinned classes have one, and the rest are neutral.
class ClassColours
{
public:
    static constexpr int paletteSize = 50;

    ClassColours() = default;

    /// Pinned classes take the palette's colours in the order given. An entry of -1 keeps a place free.
    explicit ClassColours(int classCount, std::vector<int> pinned = {});

    /// Neutral for a class that is unknown (-1) or has no colour.
    QColor colour(int classIndex) const;
    bool hasColour(int classIndex) const { return paletteIndex(classIndex) >= 0; }
    bool needsPinning() const { return m_classCount > paletteSize; }
    int classCount() const { return m_classCount; }

    bool operator==(const ClassColours &) const = default;

private:
    int paletteIndex(int classIndex) const;

    int m_classCount = paletteSize;
    std::vector<int> m_pinned;
};

/// Set 0, usually the training set, is a quiet slate, so that the others stand out against it.
QColor dataSetColour(int setIndex);

/// A sequential map over 0..1 in which high scores stand out most against the theme. Neutral for NaN.
QColor scoreColour(double fraction);

/// A sequential map over 0..1 that starts near the theme's surface, for filled cells.
QColor heatColour(double fraction);

} // namespace latentlens
