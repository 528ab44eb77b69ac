#include "plugins/stability/proof/Perturbation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens::stability {
namespace {

std::string inWords(const Interval &range)
{
    if (range.low == -range.high)
        return range.high == 0 ? "0" : fmt::format("±{:g}", range.high);
    return fmt::format("{:g} to {:g}", range.low + 0.0, range.high);
}

double reach(const Interval &range)
{
    return std::max(std::abs(range.low), std::abs(range.high));
}

} // namespace

double Interval::at(int index, int count) const
{
    return index == count - 1 ? high : std::min(low + width() * index / (count - 1), high);
}

Perturbation Perturbation::shrunk(double factor) const
{
    Perturbation part = *this;
    for (Interval *range : {change == Change::Lighting ? &part.light : &part.amount, &part.down})
        *range = {range->low * factor, range->high * factor};
    return part;
}

double Perturbation::extent() const
{
    return change == Change::Lighting ? reach(light) : std::max(reach(amount), reach(down));
}

std::string Perturbation::unit() const
{
    constexpr std::array units{"grey levels", "degrees", "percent", "pixels", "ε"};
    return units[std::size_t(change)];
}

std::string Perturbation::description() const
{
    const std::string lighting = light.width() > 0 ? ", light " + inWords(light) : "";
    switch (change) {
    case Change::Lighting:
        return "light " + inWords(light);
    case Change::Rotation:
        return fmt::format("rotation {}°{}", inWords(amount), lighting);
    case Change::Scaling:
        return fmt::format("scaling {}%{}", inWords(amount), lighting);
    case Change::Translation:
        return fmt::format("translation {} px across and {} px down{}", inWords(amount), inWords(down),
                           lighting);
    case Change::Epsilon:
        break;
    }
    return "each feature " + inWords(amount);
}

std::string Perturbation::description(const Pose &pose) const
{
    const std::string lighting = pose.light != 0 ? fmt::format(", light {:+.3g}", pose.light) : "";
    if (change == Change::Rotation)
        return fmt::format("turned {:.3g}°{}", pose.amount, lighting);
    if (change == Change::Scaling)
        return fmt::format("scaled {:+.3g}%{}", pose.amount, lighting);
    if (change == Change::Translation)
        return fmt::format("moved ({:.3g}, {:.3g}) px{}", pose.amount, pose.down, lighting);
    return fmt::format("light {:+.3g}", pose.light);
}

} // namespace latentlens::stability
