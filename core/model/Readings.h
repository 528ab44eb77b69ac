#pragma once

#include <string>
#include <string_view>
#include <utility>

// What a RunRequest's layers may name beside the latent vectors.
namespace latentlens {

/// The chosen output as the model returns it, which a regression needs: the logits lie before any sigmoid.
inline constexpr const char *returnedOutput = "@output";

enum class Reading {
    Mean,    ///< The latent vector.
    Lowest,  ///< One or more values, the least of which is the least of the layer's whole output.
    Highest, ///< Likewise.
    Values,  ///< The whole output, in the order of LayerInfo::shape.
};

inline constexpr std::string_view readingSuffixes[] = {"", "@lowest", "@highest", "@values"};

inline std::string readingName(const std::string &layer, Reading reading)
{
    return layer + std::string(readingSuffixes[int(reading)]);
}

inline std::pair<std::string, Reading> layerAndReading(const std::string &name)
{
    for (const Reading reading : {Reading::Lowest, Reading::Highest, Reading::Values}) {
        if (const std::string_view suffix = readingSuffixes[int(reading)]; name.ends_with(suffix))
            return {name.substr(0, name.size() - suffix.size()), reading};
    }
    return {name, Reading::Mean};
}

} // namespace latentlens
