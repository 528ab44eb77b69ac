#include "core/training/ModelDestination.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/model/OpenModel.h"

namespace latentlens {
namespace flags::destination {

const Option<bool> force{
    Parameter{"force", Parameter::Type::Flag, "Replace the model",
              "Lets it replace a model in the file to write, unless the run or its project reads that."}};

} // namespace flags::destination

namespace fs = std::filesystem;
namespace {

fs::path checkedCheckpoint(const fs::path &file, bool mayReplace)
{
    const auto refuse = [&](const char *cause, const char *remedy) {
        throw Error(Error::Kind::Usage, file, cause, remedy);
    };
    if (!file.has_filename())
        refuse("It is a folder.", "Give --out a file, such as model.pt.");
    fs::path checkpoint = file.string() + ".checkpoint";
    checkWritable(file);
    checkWritable(checkpoint);
    if (const std::string extension = lowerCase(file.extension().string());
        extension == ".onnx" || extension == ".safetensors")
        refuse("The model is written as TorchScript, which this name would hide.",
               "Give --out a name that ends in .pt.");
    createFolders(fs::absolute(file).parent_path());
    const AtomicFile trial(file);
    if (std::error_code ignored; fs::exists(file, ignored) && fs::file_size(file, ignored) > 0) {
        if (!looksLikeModel(file))
            refuse("It exists and is not a model, so it is not replaced.", "Give --out another file.");
        if (!mayReplace)
            refuse("It holds a model, which the training would replace.",
                   "Give --out another file, or add --force to replace it.");
    }
    return checkpoint;
}

} // namespace

ModelDestination::ModelDestination(const fs::path &file, const Arguments &arguments)
    : m_checkpoint(checkedCheckpoint(file, arguments[flags::destination::force]))
    , m_filePermit(file)
    , m_checkpointPermit(m_checkpoint)
{
}

Parameter ModelDestination::forceParameter()
{
    return flags::destination::force;
}

} // namespace latentlens
