#include "core/backends/onnx/CudaDriver.h"
#include "core/base/System.h"

#include <array>

namespace latentlens::onnx {
namespace {

/// The driver's functions return 0 for success.
template <typename... Arguments>
bool call(const SharedLibrary &driver, const char *name, Arguments... arguments)
{
    void *function = driver.symbol(name);
    return function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

} // namespace

std::vector<std::string> cudaDeviceNames()
{
    static const SharedLibrary driver("libcuda.so.1", SharedLibrary::Binding::Lazy);
    int count = 0;
    if (!call(driver, "cuInit", 0U) || !call(driver, "cuDeviceGetCount", &count))
        return {};
    std::vector<std::string> names;
    for (int index = 0; index < count; ++index) {
        int device = 0;
        std::array<char, 256> name{};
        const bool named = call(driver, "cuDeviceGet", &device, index) &&
                           call(driver, "cuDeviceGetName", name.data(), int(name.size() - 1), device);
        names.emplace_back(named ? name.data() : "unnamed");
    }
    return names;
}

} // namespace latentlens::onnx
