#pragma once

namespace Ort {
struct SessionOptions;
}

namespace latentlens::onnx {

/// Holds an Elu for single precision on the CPU, which is several times as fast as the runtime's.
inline constexpr const char *ownDomain = "latentlens";

void addOwnOperators(Ort::SessionOptions &options);

} // namespace latentlens::onnx
