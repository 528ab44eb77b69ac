#pragma once

#include <QString>

namespace latentlens {

/// Call this first in main, before the QApplication and any thread exist. It tries OpenGL in a child process,
/// because a broken driver can end the process that asks.
void prepareGraphics();

/// Why OpenGL must not be tried, in a few words; empty if it may be. LATENTLENS_NO_OPENGL=1 is such a reason.
QString openGlProblem();

} // namespace latentlens
