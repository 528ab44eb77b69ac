#pragma once

#include "core/analyses/Parameter.h"
#include "core/data/transforms/Conditions.h"

namespace latentlens {
namespace flags::robustness {

inline const Option<std::vector<std::string>> condition{
    {.name = "condition",
     .label = "Conditions",
     .help = "A condition with its strength, such as rotate=90. May be given several times.",
     .placeholder = "NAME=VALUE"}};

} // namespace flags::robustness

inline std::vector<Condition> givenConditions(const Arguments &arguments)
{
    const std::vector texts = arguments[flags::robustness::condition];
    std::vector<Condition> conditions(texts.size());
    std::ranges::transform(texts, conditions.begin(), Condition::parse);
    return conditions;
}

} // namespace latentlens
