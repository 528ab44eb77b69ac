#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace latentlens::html {

std::string svgText(double x, double y, std::string_view text, std::string_view anchor = "middle");

/// Maps values to a stretch of the picture, and draws its grid. Include all values before either.
struct SvgAxis
{
    double from = 0; ///< The place of the least value.
    double to = 1;
    bool isShare = false;
    bool isLogarithmic = false;
    double least = NAN; ///< As exponents, if it is logarithmic.
    double most = NAN;

    void include(double value);
    void include(std::span<const double> values);

    /// Not finite for a value that it cannot show.
    double at(double value) const;
    std::string horizontal(double top, double bottom, std::string_view title) const;
    std::string vertical(double left, double right, std::string_view title) const;
};

} // namespace latentlens::html
