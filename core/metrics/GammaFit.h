#pragma once

#include <optional>
#include <span>

namespace latentlens {

/// A Gamma distribution with location 0.
struct GammaFit
{
    double shape = 1;
    double scale = 1;

    /// The share of it that lies below the value.
    double shareBelow(double value) const;
    /// The value that this share of it exceeds, for a share in (0, 1).
    double exceededBy(double share) const;
};

/// By maximum likelihood. Nothing unless all values are finite and above 0, and some differ.
std::optional<GammaFit> fitGamma(std::span<const float> values);

} // namespace latentlens
