#pragma once

#include "core/base/Error.h"

namespace latentlens {

/// The cancelling of work that nobody waits for any more, as when the window closes. What runs on other
/// machines may carry on.
class Abandoned : public Error
{
public:
    Abandoned()
        : Error(cancelled())
    {
    }
};

} // namespace latentlens
