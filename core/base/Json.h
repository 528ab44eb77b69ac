#pragma once

#include "core/base/Finding.h"

#include <nlohmann/json.hpp>

#include <span>

namespace latentlens {

using Json = nlohmann::ordered_json;

/// NaN becomes null, and bytes of a file name that are not UTF-8 become replacement marks.
std::string jsonText(const Json &json);

Json toJson(std::span<const Finding> findings);
Json toJson(std::span<const SkippedSample> skipped);

} // namespace latentlens
