#pragma once

#include "core/base/Progress.h"

#include <span>
#include <string>
#include <vector>

namespace latentlens::history {

/// For each line of the first text, counted from 0, its line in the second, or -1 if it was edited or
/// deleted. Every line ends in "\n".
std::vector<int> unchangedLines(const std::string &before, const std::string &after);

/// For each text that vanished, the new one that git would take it to be renamed to, or -1. One to one.
std::vector<int> findRenames(std::span<const std::string> vanished, std::span<const std::string> appeared,
                             Progress &progress);

} // namespace latentlens::history
