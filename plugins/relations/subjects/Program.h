#pragma once

#include "plugins/relations/subjects/Subject.h"

#include <memory>

namespace latentlens::relations {

inline constexpr std::string_view programPrefix = "program:";

/// Starts the shell command after the prefix, and speaks the protocol of docs/relations.md with it. The time
/// limit is for each line that it owes.
std::unique_ptr<Subject> openProgram(const std::string &name, double seconds, Progress &progress);

/// One line of the protocol, without its end.
std::string requestText(std::int64_t id, const Sample &sample, const Signature &signature);

} // namespace latentlens::relations
