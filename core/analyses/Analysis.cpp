#include "core/analyses/Analysis.h"

#include "core/analyses/CommonFlags.h"
#include "core/analyses/KeptResults.h"
#include "core/analyses/NoteTaker.h"
#include "core/analyses/OutputFiles.h"
#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Parallel.h"
#include "core/base/Staging.h"
#include "core/model/OpenModel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

namespace latentlens {

Parameters Analysis::parameters() const
{
    Parameters all = ownParameters();
    if (keepsResult() && !std::ranges::contains(all, "project", &Parameter::name))
        all.push_back(flags::common::project);
    if (example() != Arguments())
        all.push_back(flags::common::example);
    all.push_back(flags::common::device);
    all.push_back(flags::common::threads);
    return all;
}

Result Analysis::run(const Arguments &arguments, Context &context) const
{
    try {
        // They may have been checked against another table, which lacks this flag.
        const bool isExample = arguments.has(flags::common::example) && arguments[flags::common::example];
        Arguments given = isExample ? example() : Arguments();
        given.merge(arguments);
        discardEarlierOutput(given);
        const Arguments checked = given.checked(parameters());
        removeAbandonedOutput();
        const WriteGuard guard(protectInputs(parameters(), checked), WriteGuard::Reads::Protected);
        checkOutputFiles(parameters(), checked);
        // Asking for a GPU that is not there fails now, even if this run would never have reached it.
        if (const DeviceChoice device = parseDevice(checked[flags::common::device]);
            device.kind == DeviceChoice::Kind::Cuda)
            openNeighbourEngine(device);
        setThreadBudget(checked[flags::common::threads]);
        if (!keepsResult() || !checked.has(flags::common::project))
            return compute(checked, context);
        // A project that cannot take the result is refused before the work, not after it.
        const std::string folder = checked[flags::common::project];
        const bool needsProject = std::ranges::contains(ownParameters(), "project", &Parameter::name);
        const auto project = needsProject ? Project::open(folder) : Project::openOrCreate(folder);
        if (!project->isWritable() && !needsProject)
            throw writeError(folder, EACCES);
        if (!project->isWritable()) {
            context.note({Finding::Severity::Note, "not-kept",
                          "The project may not be written to, so it does not keep this result."});
            return compute(checked, context);
        }
        NoteTaker noteTaker(context);
        Result result = compute(checked, noteTaker);
        result.notes = noteTaker.notes();
        keepResult(*project, *this, given, result);
        if (project->study().unfinished.contains(name()))
            project->setUnfinished(name(), false);
        return result;
    } catch (...) {
        throw currentError();
    }
}

std::string Analysis::command(const Arguments &arguments) const
{
    return fmt::format("latentlens {} {}", name(), arguments.asFlags(parameters()));
}

} // namespace latentlens
