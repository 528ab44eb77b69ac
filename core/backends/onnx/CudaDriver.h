#pragma once

#include <string>
#include <vector>

namespace latentlens::onnx {

/// In the order of their numbers; empty without a working driver. ONNX Runtime has no call for this.
std::vector<std::string> cudaDeviceNames();

} // namespace latentlens::onnx
