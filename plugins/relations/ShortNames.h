#pragma once

#include <span>
#include <string>

namespace latentlens::relations {

/// A subject's name without the folders of its paths, for what may leave the machine. It keeps as many of
/// them as tell it from the other subjects.
std::string shortName(const std::string &name, std::span<const std::string> all);

} // namespace latentlens::relations
