#include "core/analyses/OutputFiles.h"

#include "core/base/Error.h"
#include "core/base/Files.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

std::filesystem::path resolved(const std::string &path)
{
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

/// A text may be a path too, as a subject of relations is, but then it names a file that exists.
bool names(const Parameter &parameter, const Arguments &arguments, const std::filesystem::path &file)
{
    using enum Parameter::Type;
    std::error_code ignored;
    const bool isPath = parameter.type == Path || parameter.type == Paths;
    const bool isText = parameter.type == Text || parameter.type == Texts;
    if (!arguments.has(parameter.name) ||
        !(isPath || (isText && parameter.placeholder != "NAME" && std::filesystem::exists(file, ignored))))
        return false;
    return std::ranges::contains(arguments.texts(parameter.name), file, resolved);
}

} // namespace

void checkOutputFiles(const Parameters &parameters, const Arguments &arguments)
{
    for (const Parameter &output : parameters) {
        if (!output.isOutputFile || !arguments.has(output.name))
            continue;
        const std::string given = arguments.text(output.name);
        const std::filesystem::path file = resolved(given);
        const std::string remedy = fmt::format("Give --{} another file.", output.name);
        if (std::error_code ignored; std::filesystem::is_directory(file, ignored))
            throw Error(Error::Kind::Usage, given, "It is a folder.", remedy);
        refuseSpecialFile(given);
        for (const Parameter &other : parameters) {
            if (other.name != output.name && !file.empty() && names(other, arguments, file))
                throw Error(
                    Error::Kind::Usage, given,
                    fmt::format("It is also this run's \"{}\", so it was not overwritten.", other.name),
                    remedy);
        }
    }
}

} // namespace latentlens
