#include "core/release/report/SvgAxis.h"

#include "core/release/Markup.h"

#include <fmt/format.h>

namespace latentlens::html {
namespace {

/// The ticks are first * step to last * step, and reach just past the values.
struct Ticks
{
    double first = 0;
    double last = 1;
    double step = 1;
};

Ticks ticksOf(const SvgAxis &axis)
{
    if (std::isnan(axis.least))
        return {};
    const double size = std::max(std::abs(axis.least), std::abs(axis.most));
    const double range = axis.most - axis.least > 1e-9 * size ? axis.most - axis.least : size > 0 ? size : 1;
    const double power = std::pow(10, std::floor(std::log10(range / 6)));
    double step = power;
    for (const double factor : {2, 5, 10})
        step = range / step > 7 ? factor * power : step;
    if (axis.isLogarithmic)
        step = std::ceil(step);
    const double first = std::floor(axis.least / step + 1e-9);
    return {first, std::max(std::ceil(axis.most / step - 1e-9), first + 1), step};
}

/// Each tick's place and label.
std::vector<std::pair<double, std::string>> marksOf(const SvgAxis &axis)
{
    const Ticks ticks = ticksOf(axis);
    const int count = int(ticks.last - ticks.first);
    std::vector<std::pair<double, std::string>> marks;
    for (int index = 0; index <= count; ++index) {
        const double scaled = (ticks.first + index) * ticks.step;
        const double value = axis.isLogarithmic ? std::pow(10, scaled) : scaled;
        marks.emplace_back(std::lerp(axis.from, axis.to, double(index) / count),
                           axis.isShare ? fmt::format("{:g}%", 100 * value) : fmt::format("{:g}", value));
    }
    return marks;
}

} // namespace

std::string svgText(double x, double y, std::string_view text, std::string_view anchor)
{
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                       escapeXml(text));
}

void SvgAxis::include(double value)
{
    if (const double scaled = isLogarithmic ? std::log10(value) : value; std::isfinite(scaled)) {
        least = std::fmin(least, scaled);
        most = std::fmax(most, scaled);
    }
}

void SvgAxis::include(std::span<const double> values)
{
    for (const double value : values)
        include(value);
}

double SvgAxis::at(double value) const
{
    const Ticks ticks = ticksOf(*this);
    const double steps = (isLogarithmic ? std::log10(value) : value) / ticks.step;
    return from + (to - from) * (steps - ticks.first) / (ticks.last - ticks.first);
}

std::string SvgAxis::horizontal(double top, double bottom, std::string_view title) const
{
    std::string markup = svgText((from + to) / 2, bottom + 36, title);
    for (const auto &[place, label] : marksOf(*this))
        markup += fmt::format(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", place, top, bottom) +
                  svgText(place, bottom + 16, label);
    return markup;
}

std::string SvgAxis::vertical(double left, double right, std::string_view title) const
{
    std::string markup =
        fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg", svgText(-(from + to) / 2, 14, title));
    for (const auto &[place, label] : marksOf(*this))
        markup += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left, place, right) +
                  svgText(left - 6, place + 4, label, "end");
    return markup;
}

} // namespace latentlens::html
