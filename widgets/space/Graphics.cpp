#include "widgets/space/Graphics.h"

#include "core/base/System.h"

#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>

#include <array>

namespace latentlens {
namespace {

constexpr unsigned probeSeconds = 15;
std::function<bool()> probeCrashed;

/// Succeeds whenever asking is harmless, whatever the answer: the view finds that out for itself.
[[noreturn]] void runProbe()
{
    qunsetenv("SESSION_MANAGER");
    int count = 1;
    std::array name = std::to_array("latentlens-probe");
    std::array<char *, 2> arguments{name.data(), nullptr};
    const QGuiApplication application(count, arguments.data());
    QOffscreenSurface surface;
    surface.create();
    QOpenGLContext context;
    if (context.create())
        context.makeCurrent(&surface);
    std::_Exit(0);
}

bool isTurnedOff()
{
    const QByteArray value = qgetenv("LATENTLENS_NO_OPENGL");
    return !value.isEmpty() && value != "0";
}

} // namespace

void prepareGraphics()
{
    if (!isTurnedOff() && !probeCrashed)
        probeCrashed = tryInChild(runProbe, probeSeconds);
}

QString openGlProblem()
{
    if (isTurnedOff())
        return "LATENTLENS_NO_OPENGL turns OpenGL off";
    static const bool crashed = probeCrashed && probeCrashed();
    return crashed ? "the OpenGL driver fails to start" : "";
}

} // namespace latentlens
