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
    /// The figures so far, such as live curves. Each replaces the last, and a few a second are enough.
    virtual void show(const Result & /*soFar*/) {}
};

/// A verb. The command line calls it, and the window queues it.
class Analysis
{
public:
    virtual ~Analysis() = default;

    virtual std::string name() const = 0;
    virtual std::string summary() const = 0;
    /// Names its page in the window.
    virtual std::string title() const { return name(); }

    /// Arguments that show it at work with nothing but the installation. Having some adds the flag --example.
    virtual Arguments example() const { return {}; }
    /// Whether its Result is stored in the project that --project names. It gains that flag if it lacks it.
    virtual bool keepsResult() const { return false; }

    /// Its own parameters, and those that every verb takes.
    Parameters parameters() const;

    /// Checks the arguments, sets the thread budget and blocks until the work is done. Throws Error alone.
    Result run(const Arguments &arguments, Context &context) const;

    /// For a run whose command line could not be read: what it did give must not leave an old result
    /// standing.
    void abandon(const Arguments &arguments) const { discardEarlierOutput(arguments); }

    /// The same run, as it would be typed in a shell.
    std::string command(const Arguments &arguments) const;

protected:
    virtual Parameters ownParameters() const = 0;
    virtual Result compute(const Arguments &arguments, Context &context) const = 0;
    /// Comes first, for output that must not outlive a run that fails. The arguments are not checked yet.
    virtual void discardEarlierOutput(const Arguments & /*arguments*/) const {}
};

using Analyses = std::vector<const Analysis *>;

} // namespace latentlens
