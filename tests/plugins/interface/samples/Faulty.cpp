// Built once for each way in which a plugin can fail to load. FAULT names the way.
#include "core/analyses/Plugins.h"

using namespace latentlens;

namespace {

constexpr std::string_view fault = FAULT;

class Faulty : public Analysis
{
public:
    std::string name() const override
    {
        return fault == "taken-verb" ? "analyze" : fault == "odd-verb" ? "Two words" : std::string(fault);
    }
    std::string summary() const override { return "Never runs."; }

protected:
    Parameters ownParameters() const override { return {{.name = fault == "taken-flag" ? "threads" : "n"}}; }
    Result compute(const Arguments &, Context &) const override { return {}; }
};

} // namespace

extern "C" int latentlensPluginInterface()
{
    return pluginInterfaceVersion + (fault == "newer");
}

extern "C" Analysis *latentlensCreateAnalysis()
{
    if (fault == "throwing")
        throw std::runtime_error("No licence");
    return new Faulty;
}
