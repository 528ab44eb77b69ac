#pragma once

#include "core/base/Error.h"
#include "plugins/stability/model/JsonValue.h"
#include "plugins/stability/model/ReadEnsemble.h"

// One reader for each format, and the errors that they share. readEnsemble() checks what they return.
namespace latentlens::stability {

inline constexpr int deepestTree = 1'000;
inline constexpr int mostFeatures = 1'000'000;

Ensemble readXgBoost(const JsonValue &root, std::string_view text, EnsembleSettings::Rounds rounds);
Ensemble readXgBoostJsonDump(const JsonValue &root, const DumpSettings &settings);
Ensemble readXgBoostTextDump(const std::filesystem::path &file, std::string_view text,
                             const DumpSettings &settings);
Ensemble readLightGbm(const std::filesystem::path &file, std::string_view text);
Ensemble readCatBoost(const JsonValue &root);
Ensemble readVote(const JsonValue &root);

/// The cause is a clause that starts with the place.
Error damagedModel(const std::filesystem::path &file, std::string_view cause);
Error categoricalSplit(const std::filesystem::path &file, std::string_view place);
Error linearLeaves(const std::filesystem::path &file, std::string_view place);
Error notAClassifier(const std::filesystem::path &file, std::string_view objective);

} // namespace latentlens::stability
