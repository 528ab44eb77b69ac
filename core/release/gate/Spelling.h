#pragma once

#include <span>
#include <string>

namespace latentlens {

/// A sentence that offers the known name nearest to a wrong one, or else lists some.
std::string suggestName(std::string_view wrong, std::span<const std::string> known);

} // namespace latentlens
