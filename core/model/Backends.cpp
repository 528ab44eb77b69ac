#include "core/model/Backends.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "core/base/System.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

void *entryOf(const char *name, const char *symbol)
{
    const std::filesystem::path file = libraryFolder() / fmt::format("liblatentlens-backend-{}.so", name);
    // Neither runtime may bind to the other's copy of ONNX or Protocol Buffers.
    const SharedLibrary library(file, SharedLibrary::Binding::Lazy);
    void *entry = library.symbol(symbol);
    if (!entry)
        throw Error(Error::Kind::Internal, file,
                    fmt::format("This part of LatentLens cannot be loaded: {}.",
                                library.failure().empty() ? "it is empty" : library.failure()),
                    "Run packaging/run.sh to build it again.");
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
    static const bool present = SharedLibrary("libcuda.so.1", SharedLibrary::Binding::Lazy).failure().empty();
    return present;
}

} // namespace latentlens
