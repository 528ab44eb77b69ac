#include "core/data/transforms/Scenes.h"

#include "core/data/transforms/Fidelity.h"

namespace latentlens {

std::string usualScene(const Preprocessing &preprocessing)
{
    return std::min(preprocessing.shape.height, preprocessing.shape.width) >= smallestPhotograph ? "camera"
                                                                                                 : "tiny";
}

std::vector<std::string> transformationsOfScene(std::string_view scene)
{
    if (scene == "tiny" || scene == "paper")
        return {"fog", "rain", "saturate", "contrast", "defocus", "gaussian-blur"};
    std::vector<std::string> names{"tilt", "exposure",   "white-balance", "blur",     "shake", "noise",
                                   "jpeg", "resolution", "shadow",        "occluder", "crop",  "perspective"};
    if (scene == "outdoor")
        names.insert(names.end(), {"fog", "rain", "snow", "glare"});
    return names;
}

} // namespace latentlens
