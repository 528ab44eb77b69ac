#pragma once

#include "core/model/Preprocessing.h"

#include <span>
#include <vector>

namespace latentlens {

/// Images in memory as a network takes them, with what it should answer.
struct Examples
{
    ImageShape shape;
    std::vector<float> images;  ///< Count x channels x height x width, normalised.
    std::vector<int> labels;    ///< Classes. Empty unless it is for a classifier.
    std::vector<float> targets; ///< Empty unless it is for a regression.

    int size() const { return images.empty() ? 0 : int(std::ssize(images) / shape.values()); }
    std::span<float> image(int row)
    {
        return {images.data() + row * shape.values(), std::size_t(shape.values())};
    }
    std::span<const float> image(int row) const
    {
        return {images.data() + row * shape.values(), std::size_t(shape.values())};
    }

    /// Adds these rows of another set of the same shape, in this order.
    void append(const Examples &other, std::span<const int> rows);

    bool operator==(const Examples &) const = default;
};

} // namespace latentlens
