#pragma once

#include "core/data/RegressionSet.h"

#include <numbers>

namespace latentlens::steering {

/// How to read a number as an angle.
struct Angles
{
    AngleUnit unit = AngleUnit::Radians;
    double fullLock = 25; ///< The degrees of a normalised 1.
    bool leftIsPositive = false;

    const std::string &unitName() const { return unitNames()[std::size_t(unit)]; }

    std::string describe() const
    {
        return unitName() + (leftIsPositive ? ", positive to the left" : ", positive to the right");
    }
    bool operator==(const Angles &) const = default;

    /// What a value of 1 means.
    double degreesToTheRight() const
    {
        const double degrees = unit == AngleUnit::Radians      ? 180 / std::numbers::pi
                               : unit == AngleUnit::Normalised ? fullLock
                                                               : 1;
        return leftIsPositive ? -degrees : degrees;
    }
};

} // namespace latentlens::steering
