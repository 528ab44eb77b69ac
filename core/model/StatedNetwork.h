#pragma once

#include "core/model/JsonFields.h"

namespace latentlens {

/// What timm's or Hugging Face's config.json says of the network itself.
struct StatedNetwork
{
    std::string name;           ///< As the file has it.
    std::string builtInNetwork; ///< In lower case and without marks, as in "resnet18".
    std::string pooling;        ///< "max" or "average", if it says.
    /// A setting with which that is no built-in network, as in `"output_stride": 16`. Empty if there is none.
    std::string departure;
    bool isTimms = false;

    bool isBuiltIn(std::string_view title) const;
};

/// Nothing if the configuration is of neither library, or names no image network. Throws BadSetting.
std::optional<StatedNetwork> readStatedNetwork(const JsonFields &fields);

} // namespace latentlens
