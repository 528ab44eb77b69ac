#pragma once

#include "core/analyses/Parameter.h"
#include "core/analyses/Result.h"
#include "core/base/Finding.h"
#include "core/base/Progress.h"

#include <memory>

namespace latentlens {

struct LoadedStudy;

/// A running analysis's line to its front end. This base drops all that it is told.
class Context : public Progress
{
public:
    /// Told at once, since it may be a reason to cancel.
    virtual void note(const Finding & /*finding*/) {}

    /// Partial results cost time to gather, so they are published only where someone watches.
    virtual bool wantsPartialResults() const { return false; }
    /// A set that is not finished has no table key.
    virtual void publish(const LoadedStudy & /*partial*/) {}
};

/// A verb. The command line calls it, and the window queues it.
class Analysis
{
public:
    virtual ~Analysis() = default;

    virtual std::string name() const = 0;
    virtual std::string summary() const = 0;

    /// Its own parameters, and those that every verb takes.
    Parameters parameters() const;

    /// Checks the arguments, sets the thread budget and blocks until the work is done. Throws Error alone.
    Result run(const Arguments &arguments, Context &context) const;

    /// The same run, as it would be typed in a shell.
    std::string command(const Arguments &arguments) const;

protected:
    virtual Parameters ownParameters() const = 0;
    virtual Result compute(const Arguments &arguments, Context &context) const = 0;
};

const std::vector<std::unique_ptr<const Analysis>> &analyses();
const Analysis &findAnalysis(std::string_view name);

} // namespace latentlens
