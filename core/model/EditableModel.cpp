#include "core/model/EditableModel.h"

#include "core/base/Error.h"
#include "core/model/Backends.h"
#include "core/model/ModelFile.h"

namespace latentlens {

std::unique_ptr<EditableModel> openEditableModel(const std::filesystem::path &file)
{
    const ModelFormat format = identifyModel(file);
    if (format != ModelFormat::TorchScript && format != ModelFormat::Onnx)
        throw Error(Error::Kind::Model, file,
                    "Only the weights of TorchScript and ONNX files can be changed.",
                    "Export it with export_model.py.");
    void *entry = backendEntry(format, "latentlensEditableModel");
    return std::unique_ptr<EditableModel>(reinterpret_cast<decltype(&latentlensEditableModel)>(entry)(file));
}

} // namespace latentlens
