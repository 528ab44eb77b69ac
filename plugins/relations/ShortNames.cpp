#include "plugins/relations/ShortNames.h"

#include "core/base/Text.h"
#include "plugins/relations/subjects/Program.h"

#include <algorithm>

namespace latentlens::relations {
namespace {

std::string lastParts(std::string_view path, std::size_t count)
{
    const std::vector<std::string> parts = split(path.substr(0, path.find_last_not_of('/') + 1), '/');
    return join(std::span(parts).last(std::min(count, parts.size())), "/");
}

std::string withLastParts(const std::string &name, std::size_t count)
{
    if (!name.starts_with(programPrefix))
        return lastParts(name, count);
    std::vector<std::string> words = split(name, ' ');
    for (std::string &word : words) {
        if (const std::size_t slash = word.find('/'); slash != std::string::npos) {
            const std::size_t start = word.find_last_of("=:'\"", slash) + 1;
            word = word.substr(0, start) + lastParts(std::string_view(word).substr(start), count);
        }
    }
    return join(words, " ");
}

} // namespace

std::string shortName(const std::string &name, std::span<const std::string> all)
{
    for (std::size_t count = 1;; ++count) {
        std::string shorter = withLastParts(name, count);
        const auto isAlike = [&](const std::string &other) {
            return other != name && withLastParts(other, count) == shorter;
        };
        if (std::ranges::none_of(all, isAlike) || shorter == withLastParts(name, count + 1))
            return shorter;
    }
}

} // namespace latentlens::relations
