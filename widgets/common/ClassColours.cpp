#include "widgets/common/ClassColours.h"

#include "widgets/common/Theme.h"

#include <QFile>
#include <QHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

using Palette = QList<QColor>;

QHash<QString, Palette> readPalettes()
{
    QFile file(":/palettes/data.json");
    if (!file.open(QIODevice::ReadOnly))
        qFatal("The program was linked without its palettes.");
    QHash<QString, Palette> palettes;
    const QJsonObject lists = QJsonDocument::fromJson(file.readAll()).object();
    for (const QString &name : lists.keys())
        for (const auto &colour : lists[name].toArray())
            palettes[name].append(QColor(colour.toString()));
    return palettes;
}

Palette palette(const QString &name)
{
    static const QHash<QString, Palette> palettes = readPalettes();
    return palettes.value(name);
}

QColor alongRamp(const QString &name, double fraction)
{
    if (std::isnan(fraction))
        return Theme::colour(Theme::Role::Neutral);
    const Palette stops = palette(name + (Theme::mode() == Theme::Mode::Dark ? "-dark" : "-light"));
    const double place = std::clamp(fraction, 0.0, 1.0) * double(stops.size() - 1);
    const qsizetype first = std::min(qsizetype(place), stops.size() - 2);
    const auto mix = [&](int (QColor::*channel)() const) {
        return qRound(
            std::lerp((stops[first].*channel)(), (stops[first + 1].*channel)(), place - double(first)));
    };
    return {mix(&QColor::red), mix(&QColor::green), mix(&QColor::blue)};
}

} // namespace

ClassColours::ClassColours(int classCount, std::vector<int> pinned)
    : m_classCount(classCount)
    , m_pinned(std::move(pinned))
{
}

QColor ClassColours::colour(int classIndex) const
{
    const int index = paletteIndex(classIndex);
    return index < 0 ? Theme::colour(Theme::Role::Neutral) : palette("classes").at(index);
}

int ClassColours::paletteIndex(int classIndex) const
{
    if (classIndex < 0 || classIndex >= m_classCount)
        return -1;
    if (!needsPinning())
        return classIndex;
    const auto place = std::ranges::find(m_pinned, classIndex);
    return place == m_pinned.end() ? -1 : int(place - m_pinned.begin()) % paletteSize;
}

QColor dataSetColour(int setIndex)
{
    const Palette colours = palette("sets");
    return colours.at(setIndex <= 0 ? 0 : 1 + (setIndex - 1) % (colours.size() - 1));
}

QColor scoreColour(double fraction)
{
    return alongRamp("score", fraction);
}

QColor heatColour(double fraction)
{
    return alongRamp("heat", fraction);
}

} // namespace latentlens
