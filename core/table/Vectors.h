#pragma once

#include "core/base/Matrix.h"

#include <memory>

namespace latentlens {

/// One vector for each sample, in memory or mapped from a file. Copies share them.
class Vectors : public Eigen::Map<const RowMatrix>
{
public:
    Vectors()
        : Map(nullptr, 0, 0)
    {
    }
    Vectors(RowMatrix matrix)
        : Vectors(std::make_shared<const RowMatrix>(std::move(matrix)))
    {
    }
    Vectors(const Map &values, std::shared_ptr<const void> owner)
        : Map(values)
        , m_owner(std::move(owner))
    {
    }
    Vectors(const Vectors &) = default;
    ~Vectors() = default;

    /// A map's own assignment would write to what it points at.
    Vectors &operator=(const Vectors &other)
    {
        if (this == &other)
            return *this;
        std::destroy_at(this);
        std::construct_at(this, other);
        return *this;
    }

private:
    explicit Vectors(const std::shared_ptr<const RowMatrix> &matrix)
        : Vectors(Map(matrix->data(), matrix->rows(), matrix->cols()), matrix)
    {
    }

    std::shared_ptr<const void> m_owner;
};

} // namespace latentlens
