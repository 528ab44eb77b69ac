#pragma once

#include "core/base/Progress.h"

namespace latentlens {

/// For a Progress whose front end may go away while the work is still wanted, as when its window is closed.
class MayLeave
{
public:
    virtual ~MayLeave() = default;

    virtual bool isLeaving() const = 0;
};

/// After a cancel: whether work on other machines should go on, to be picked up later.
inline bool isLeaving(const Progress &progress)
{
    const auto *frontEnd = dynamic_cast<const MayLeave *>(&progress);
    return frontEnd && frontEnd->isLeaving();
}

} // namespace latentlens
