#include "core/base/Json.h"

namespace latentlens {

std::string jsonText(const Json &json)
{
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Json toJson(std::span<const Finding> findings)
{
    Json list = Json::array();
    for (const Finding &finding : findings)
        list.push_back({{"severity", finding.severity == Finding::Severity::Warning ? "warning" : "note"},
                        {"code", finding.code},
                        {"message", finding.message},
                        {"fix", finding.fix}});
    return list;
}

Json toJson(std::span<const SkippedSample> skipped)
{
    Json list = Json::array();
    for (const SkippedSample &sample : skipped)
        list.push_back({{"path", sample.path}, {"reason", sample.reason}});
    return list;
}

} // namespace latentlens
