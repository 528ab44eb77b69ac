#include "core/backends/onnx/CudaDriver.h"

#include <dlfcn.h>

#include <array>

namespace latentlens::onnx {
namespace {

/// The driver's functions return 0 for success.
template <typename... Arguments>
bool call(void *driver, const char *name, Arguments... arguments)
{
    void *function = ::dlsym(driver, name);
    return function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

} // namespace

std::vector<std::string> cudaDeviceNames()
{
    static void *driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    int count = 0;
    if (!driver || !call(driver, "cuInit", 0U) || !call(driver, "cuDeviceGetCount", &count))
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
