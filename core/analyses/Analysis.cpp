#include "core/analyses/Analysis.h"

#include "core/analyses/KeptResults.h"
#include "core/analyses/NoteTaker.h"
#include "core/analyses/OutputFiles.h"
#include "core/analyses/Plugins.h"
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
        all.push_back(
            {.name = "project",
             .type = Parameter::Type::Path,
             .label = "Project",
             .help =
                 "Keeps the result in this project, with its charts and pictures, for the window to show.",
             .group = "Machine",
             .placeholder = "DIR"});
    if (example() != Arguments())
        all.push_back({.name = "example",
                       .type = Parameter::Type::Flag,
                       .label = "Start from the example",
                       .help = "Takes what is not given from an example that comes with LatentLens.",
                       .group = "Machine"});
    all.push_back({.name = "device",
                   .label = "Device",
                   .help = "Where models and large searches run. auto takes CUDA where there is one.",
                   .group = "Machine",
                   .defaultValue = "auto",
                   .placeholder = "auto|cpu|cuda[:N]"});
    all.push_back({.name = "threads",
                   .type = Parameter::Type::Integer,
                   .label = "Threads",
                   .help = "How many threads to use. 0 takes one for each core.",
                   .group = "Machine",
                   .defaultValue = "0",
                   .minimum = 0,
                   .maximum = limits::threads});
    return all;
}

Result Analysis::run(const Arguments &arguments, Context &context) const
{
    try {
        Arguments given = arguments.flag("example") ? example() : Arguments();
        given.merge(arguments);
        discardEarlierOutput(given);
        const Arguments checked = given.checked(parameters());
        removeAbandonedOutput();
        const WriteGuard guard(protectInputs(parameters(), checked), WriteGuard::Reads::Protected);
        checkOutputFiles(parameters(), checked);
        // Asking for a GPU that is not there fails now, even if this run would never have reached it.
        if (const DeviceChoice device = parseDevice(checked.text("device"));
            device.kind == DeviceChoice::Kind::Cuda)
            openNeighbourEngine(device);
        setThreadBudget(int(checked.integer("threads")));
        if (!keepsResult() || !checked.has("project"))
            return compute(checked, context);
        // A project that cannot take the result is refused before the work, not after it.
        const std::string folder = checked.text("project");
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
        noteTaker.addNotesTo(result);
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

Analyses analyses()
{
    Analyses all = builtInAnalyses();
    for (const Plugin &plugin : plugins().loaded)
        all.push_back(plugin.analysis.get());
    return all;
}

const Analysis &findAnalysis(std::string_view name)
{
    if (const auto found = std::ranges::find(builtInAnalyses(), name, &Analysis::name);
        found != builtInAnalyses().end())
        return **found;
    for (const Plugin &plugin : plugins().loaded) {
        if (plugin.analysis->name() == name)
            return *plugin.analysis;
    }
    throw Error(Error::Kind::Usage, {}, fmt::format("There is no verb \"{}\".", name),
                "See latentlens --help.");
}

} // namespace latentlens
