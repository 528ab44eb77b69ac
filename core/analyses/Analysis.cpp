#include "core/analyses/Analysis.h"

#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/base/Parallel.h"
#include "core/model/OpenModel.h"

#include <fmt/format.h>

namespace latentlens {

Parameters Analysis::parameters() const
{
    Parameters all = ownParameters();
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
        const Arguments checked = arguments.checked(parameters());
        // Asking for a GPU that is not there fails now, even if this run would never have reached it.
        if (const DeviceChoice device = parseDevice(checked.text("device"));
            device.kind == DeviceChoice::Kind::Cuda)
            openNeighbourEngine(device);
        setThreadBudget(int(checked.integer("threads")));
        return compute(checked, context);
    } catch (...) {
        throw currentError();
    }
}

std::string Analysis::command(const Arguments &arguments) const
{
    return fmt::format("latentlens {} {}", name(), arguments.asFlags(parameters()));
}

const std::vector<std::unique_ptr<const Analysis>> &analyses()
{
    static const auto all = [] {
        std::vector<std::unique_ptr<const Analysis>> list;
        for (const auto create :
             {createAnalyze, createInspect, createExplain, createLayout, createTag, createExport})
            list.push_back(create());
        return list;
    }();
    return all;
}

const Analysis &findAnalysis(std::string_view name)
{
    for (const auto &analysis : analyses()) {
        if (analysis->name() == name)
            return *analysis;
    }
    throw Error(Error::Kind::Usage, {}, fmt::format("There is no verb \"{}\".", name),
                "See latentlens --help.");
}

} // namespace latentlens
