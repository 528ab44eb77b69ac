#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Where a model's configuration lies.
namespace latentlens {

inline constexpr const char *modelConfig = "config.json";
inline constexpr const char *processorConfig = "preprocessor_config.json";

/// A link counts, even if it leads nowhere.
bool isPresent(const std::filesystem::path &file);

/// The folder that holds either file. It follows links one at a time: in a Hugging Face cache the last leads
/// away from the configuration.
std::optional<std::filesystem::path> findConfigFolder(std::filesystem::path modelFile);

/// Those of the two that can be read.
std::vector<std::filesystem::path> configFilesOf(const std::filesystem::path &modelFile);

/// An Error if it cannot be read, or is far larger than any configuration.
std::string readConfigText(const std::filesystem::path &file);

} // namespace latentlens
