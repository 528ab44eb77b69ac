#include "core/model/EditableModel.h"

#include "core/base/Error.h"
#include "core/model/Backends.h"
#include "core/model/ModelFile.h"

#include <dlfcn.h>

namespace latentlens {

std::unique_ptr<EditableModel> openEditableModel(const std::filesystem::path &file)
{
    const ModelFormat format = identifyModel(file);
    if (format != ModelFormat::TorchScript && format != ModelFormat::Onnx)
        throw Error(Error::Kind::Model, file,
                    "Only the weights of TorchScript and ONNX files can be changed.",
                    "Export it with export_model.py.");
    // The back end is a static object, so its address tells which library holds it.
    Dl_info place{};
    ::dladdr(&backendFor(format), &place);
    void *library = ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    void *entry = library ? ::dlsym(library, "latentlensEditableModel") : nullptr;
    if (!entry)
        throw Error(Error::Kind::Internal, {}, "The back end cannot change weights.",
                    "Run packaging/run.sh to build it again.");
    return std::unique_ptr<EditableModel>(reinterpret_cast<decltype(&latentlensEditableModel)>(entry)(file));
}

} // namespace latentlens
