#pragma once

#include "core/model/Examples.h"

#include <cstdint>

namespace latentlens {

/// Moves a random share of each class into the result, but never its last example. Without classes it moves
/// the last rows, since the frames of a recording resemble their neighbours.
Examples holdOut(Examples &examples, double share, std::uint64_t seed);

/// Sets the mean and deviation to those of each channel, rounded to four decimals.
void measureChannels(const Examples &examples, Preprocessing &preprocessing);

/// Applies them to images that were loaded without, to the same bits as if they had been loaded with.
void standardise(Examples &examples, const Preprocessing &preprocessing);

} // namespace latentlens
