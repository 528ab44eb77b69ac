#pragma once

#include "core/model/Backend.h"

namespace latentlens {

/// Loads the library that runs the format, once. Any thread may call it.
Backend &backendFor(ModelFormat format);

/// A further function that this library exports.
void *backendEntry(ModelFormat format, const char *symbol);

/// Whether this machine has NVIDIA's driver, which is far quicker to learn than whether a runtime can use it.
bool hasCudaDriver();

} // namespace latentlens
