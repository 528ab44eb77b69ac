#pragma once

#include "core/analyses/Result.h"

#include <memory>

namespace latentlens::relations {

/// What the page shows of one relation.
struct Detail
{
    std::string text;
    Plot matrix;
    Plot outputs; ///< For the worst sample on the worst implementation.
};

/// Reads them back from a result's JSON, and draws only those that are asked for.
class Details
{
public:
    /// Holds none if the text is no such result.
    explicit Details(const std::string &json = {});

    int count() const;
    /// The first violated relation, or else the first.
    int mostTelling() const;
    Detail at(int index) const;

private:
    struct Contents;
    std::shared_ptr<const Contents> m_contents;
};

} // namespace latentlens::relations
