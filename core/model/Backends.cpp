#include "core/model/Backends.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"

#include <fmt/format.h>

#include <dlfcn.h>

namespace latentlens {
namespace {

void *entryOf(const char *name, const char *symbol)
{
    const std::filesystem::path file = libraryFolder() / fmt::format("liblatentlens-backend-{}.so", name);
    // Local, so that neither runtime binds to the other's copy of ONNX or Protocol Buffers.
    void *library = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void *entry = library ? ::dlsym(library, symbol) : nullptr;
    if (!entry) {
        const char *reason = ::dlerror();
        throw Error(
            Error::Kind::Internal, file,
            fmt::format("This part of LatentLens cannot be loaded: {}.", reason ? reason : "it is empty"),
            "Run packaging/run.sh to build it again.");
    }
    return entry;
}

Backend &load(const char *name)
{
    return *reinterpret_cast<decltype(&latentlensBackend)>(entryOf(name, "latentlensBackend"))();
}

} // namespace

Backend &backendFor(ModelFormat format)
{
    if (format == ModelFormat::Onnx) {
        static Backend &onnx = load("onnx");
        return onnx;
    }
    static Backend &torch = load("torch");
    return torch;
}

void *backendEntry(ModelFormat format, const char *symbol)
{
    backendFor(format);
    return entryOf(format == ModelFormat::Onnx ? "onnx" : "torch", symbol);
}

bool hasCudaDriver()
{
    static const bool present = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr;
    return present;
}

} // namespace latentlens
