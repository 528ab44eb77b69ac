#include "core/model/ConfigFiles.h"

#include "core/base/Files.h"
#include "core/base/System.h"

namespace latentlens {
namespace fs = std::filesystem;

bool isPresent(const fs::path &file)
{
    std::error_code ignored;
    return fs::exists(fs::symlink_status(file, ignored));
}

std::optional<fs::path> findConfigFolder(fs::path modelFile)
{
    for (int links = 0; links < 40; ++links) {
        const fs::path folder = fs::absolute(modelFile).parent_path();
        // Hub repositories keep their ONNX copies one level down.
        for (const fs::path &place : {folder, folder.filename() == "onnx" ? folder.parent_path() : folder}) {
            if (isPresent(place / modelConfig) || isPresent(place / processorConfig))
                return place;
        }
        std::error_code notALink;
        modelFile = folder / fs::read_symlink(modelFile, notALink);
        if (notALink)
            break;
    }
    return std::nullopt;
}

std::vector<fs::path> configFilesOf(const fs::path &modelFile)
{
    std::vector<fs::path> files;
    if (const auto folder = findConfigFolder(modelFile)) {
        for (const fs::path &file : {*folder / modelConfig, *folder / processorConfig}) {
            if (std::error_code ignored; fs::is_regular_file(file, ignored) && mayRead(file))
                files.push_back(file);
        }
    }
    return files;
}

std::string readConfigText(const fs::path &file)
{
    constexpr std::uint64_t largest = 64 << 20;
    const InputFile input(file);
    if (input.size() > largest)
        throw Error(Error::Kind::Limit, file, "It is larger than 64 MB.", "Move it away from the model.");
    return input.head(largest);
}

} // namespace latentlens
