#include "core/model/Examples.h"

#include <algorithm>

namespace latentlens {

void Examples::append(const Examples &other, std::span<const int> rows)
{
    shape = other.shape;
    const std::size_t wanted = images.size() + rows.size() * shape.values();
    if (wanted > images.capacity())
        images.reserve(std::max(wanted, images.size() + images.size() / 2));
    for (const int row : rows) {
        images.resize(images.size() + shape.values());
        std::ranges::copy(other.image(row), images.end() - shape.values());
        if (!other.labels.empty())
            labels.push_back(other.labels[row]);
        if (!other.targets.empty())
            targets.push_back(other.targets[row]);
    }
}

} // namespace latentlens
