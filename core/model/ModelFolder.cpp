#include "core/model/ModelFolder.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/model/ModelFile.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

/// A folder with more entries holds data, and listing all of it would be slow.
constexpr int entriesToSearch = 5'000;

/// What a hub's repository calls the copies of its one model, the most widely readable first.
constexpr std::array hubNames = {"model.onnx", "model.safetensors", "pytorch_model.bin"};

fs::path currentSnapshot(const fs::path &folder)
{
    std::error_code ignored;
    const fs::path reference = folder / "refs" / "main";
    if (!fs::is_regular_file(reference, ignored))
        return folder;
    const fs::path snapshot = folder / "snapshots" / trimmed(InputFile(reference).head(100));
    return fs::is_directory(snapshot, ignored) ? snapshot : folder;
}

bool isCandidate(const fs::directory_entry &entry)
{
    const std::string name = entry.path().filename().string();
    std::error_code ignored;
    // Hugging Face's trainer writes its settings with torch.save, beside the model.
    return !name.starts_with('.') && name != "training_args.bin" && hasModelExtension(entry.path()) &&
           entry.is_regular_file(ignored) && isModelFile(entry.path());
}

} // namespace

std::vector<fs::path> modelsInFolder(const fs::path &folder)
{
    std::error_code error;
    fs::directory_iterator entry(currentSnapshot(folder), error);
    std::vector<fs::path> models;
    for (int seen = 0; !error && entry != fs::directory_iterator() && seen < entriesToSearch; ++seen) {
        if (isCandidate(*entry))
            models.push_back(entry->path());
        entry.increment(error);
    }
    if (error)
        throw Error(Error::Kind::Input, folder, fmt::format("It cannot be read: {}.", error.message()),
                    "Check its permissions and the disk that it is on.");
    std::ranges::sort(models);
    return models;
}

fs::path findModelFile(const fs::path &path)
{
    std::error_code ignored;
    if (!fs::is_directory(path, ignored))
        return path;
    const std::vector<fs::path> models = modelsInFolder(path);
    if (models.empty())
        throw Error(Error::Kind::Input, path, "This folder holds no model.", "Give the model's file.");
    if (models.size() == 1)
        return models.front();

    std::vector<std::string> names;
    names.reserve(models.size());
    for (const fs::path &model : models)
        names.push_back(model.filename().string());
    if (std::ranges::all_of(names, [](const auto &name) { return std::ranges::contains(hubNames, name); }))
        return models.front().parent_path() / *std::ranges::find_first_of(hubNames, names);
    if (names.size() > 5) {
        names.resize(5);
        names.emplace_back("and more");
    }
    throw Error(Error::Kind::Input, path,
                fmt::format("This folder holds {} models: {}.", models.size(), join(names, ", ")),
                "Give the file of the one that you mean.");
}

} // namespace latentlens
