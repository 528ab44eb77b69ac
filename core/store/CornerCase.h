#pragma once

#include "core/data/transforms/Transformations.h"

namespace latentlens {

struct ClassScore
{
    int index = 0;
    float probability = 0; ///< The softmax of the logits.

    bool operator==(const ClassScore &) const = default;
};

/// The likeliest first, and three at most.
using TopClasses = std::vector<ClassScore>;

/// A changed image, and what the model made of it.
struct Variant
{
    Recipe recipe;
    TopClasses top;
    float similarity = 0; ///< SSIM to the original.

    int prediction() const { return top.front().index; }
    bool operator==(const Variant &) const = default;
};

/// The first case of a distinct failure: a pair of original and predicted class. It never changes.
struct CornerCase : Variant
{
    int original = 0; ///< A position among its campaign's originals.
    int label = 0;
    std::int64_t iteration = 0;

    bool operator==(const CornerCase &) const = default;
};

/// A seed that has led to a corner case. Set, key and fingerprint are its id in the study.
struct Original
{
    std::string set;
    std::string key;
    std::uint64_t fingerprint = 0;
    int label = 0;
    TopClasses top;

    bool operator==(const Original &) const = default;
};

} // namespace latentlens
