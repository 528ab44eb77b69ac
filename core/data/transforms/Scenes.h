#pragma once

#include "core/data/transforms/Transformations.h"
#include "core/model/Preprocessing.h"

// A scene is a list of the changes that some camera really meets.
namespace latentlens {

inline const std::vector<std::string> sceneNames{"camera", "outdoor", "tiny", "paper"};

/// Camera for photographs, and else tiny.
std::string usualScene(const Preprocessing &preprocessing);
/// By their names.
std::vector<std::string> transformationsOfScene(std::string_view scene);

/// The least at which an image still shows its class. With their own windows, photographs and tiny images
/// need the same.
inline constexpr double usualFidelity = 0.5;

inline double fidelityOfScene(std::string_view scene)
{
    return scene == "paper" ? 0 : usualFidelity;
}

} // namespace latentlens
