#include "core/model/Checkpoint.h"

#include "core/base/Files.h"
#include "core/base/Hash.h"

#include <array>

namespace latentlens {
namespace {

struct Header
{
    std::uint64_t digest = 0; ///< Of the key and all that follows.
    std::array<std::uint64_t, 3> sizes{};
};

std::uint64_t digestOf(std::uint64_t key, const Header &header, std::span<const std::string_view> parts)
{
    key = quickHash(std::as_bytes(std::span(header.sizes)), key);
    for (const std::string_view part : parts)
        key = quickHash(std::as_bytes(std::span(part)), key);
    return key;
}

} // namespace

std::optional<TrainingState> readCheckpoint(const std::filesystem::path &file, std::uint64_t key)
{
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
        return std::nullopt;
    const std::string bytes = readFile(file);
    Header header;
    std::string_view rest = bytes;
    rest.remove_prefix(rest.copy(reinterpret_cast<char *>(&header), sizeof header));
    std::array<std::string_view, 3> parts;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        parts[index] = rest.substr(0, header.sizes[index]);
        rest.remove_prefix(parts[index].size());
    }
    if (header.digest != digestOf(key, header, parts))
        return std::nullopt;
    TrainingState state{std::vector<EpochFigures>(parts[0].size() / sizeof(EpochFigures)),
                        std::string(parts[1]), std::string(parts[2])};
    parts[0].copy(reinterpret_cast<char *>(state.epochs.data()), state.epochs.size() * sizeof(EpochFigures));
    return state;
}

void writeCheckpoint(const std::filesystem::path &file, std::uint64_t key, const TrainingState &state)
{
    const std::array<std::string_view, 3> parts{
        std::string_view(reinterpret_cast<const char *>(state.epochs.data()),
                         state.epochs.size() * sizeof(EpochFigures)),
        state.learner, state.bestLearner};
    Header header{.sizes = {parts[0].size(), parts[1].size(), parts[2].size()}};
    header.digest = digestOf(key, header, parts);
    AtomicFile output(file);
    output.write(std::as_bytes(std::span(&header, 1)));
    for (const std::string_view part : parts)
        output.write(part);
    output.commit();
}

} // namespace latentlens
