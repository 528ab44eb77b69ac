#pragma once

#include "core/base/Error.h"

#include <cstdint>
#include <string_view>

// ONNX Runtime's messages, put into words for users. It gives its limits nowhere else.
namespace latentlens::onnx {

Error loadingError(const std::filesystem::path &file, std::string_view message, std::string_view runtime,
                   std::int64_t operatorSet);

Error runningError(const std::filesystem::path &file, std::string_view message, std::string_view inputShape);

} // namespace latentlens::onnx
