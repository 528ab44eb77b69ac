#pragma once

#include "core/analyses/Analysis.h"
#include "core/verbs/Verbs.h"
#include "tests/app/Cli.h"

namespace latentlens::test {

inline std::string fixture(const std::string &name)
{
    return fixturePath("training") / name;
}

inline Arguments operator+(Arguments arguments, const Arguments &more)
{
    arguments.merge(more);
    return arguments;
}

inline QJsonValue runVerb(const std::string &verb, const Arguments &arguments, Context &&context = {})
{
    return parseJson(findAnalysis(verb).run(arguments, context).json);
}

inline std::string refusalOf(const std::string &verb, const Arguments &arguments)
{
    return errorOf([&] { runVerb(verb, arguments); });
}

} // namespace latentlens::test
