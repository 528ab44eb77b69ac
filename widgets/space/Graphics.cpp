#include "widgets/space/Graphics.h"

#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>

#include <array>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace latentlens {
namespace {

constexpr unsigned probeSeconds = 15;
pid_t probe = -1;

/// Succeeds whenever asking is harmless, whatever the answer: the view finds that out for itself.
[[noreturn]] void runProbe()
{
    for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGALRM})
        std::signal(signal, [](int) { _exit(1); });
    alarm(probeSeconds);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    unsetenv("SESSION_MANAGER");

    int count = 1;
    std::array name = std::to_array("latentlens-probe");
    std::array<char *, 2> arguments{name.data(), nullptr};
    const QGuiApplication application(count, arguments.data());
    QOffscreenSurface surface;
    surface.create();
    QOpenGLContext context;
    if (context.create())
        context.makeCurrent(&surface);
    _exit(0);
}

bool probeCrashed()
{
    int status = 0;
    while (probe > 0 && waitpid(probe, &status, 0) < 0 && errno == EINTR) {
    }
    return status != 0;
}

bool isTurnedOff()
{
    const QByteArray value = qgetenv("LATENTLENS_NO_OPENGL");
    return !value.isEmpty() && value != "0";
}

} // namespace

void prepareGraphics()
{
    if (isTurnedOff() || probe > 0)
        return;
    probe = fork();
    if (probe == 0)
        runProbe();
}

QString openGlProblem()
{
    if (isTurnedOff())
        return "LATENTLENS_NO_OPENGL turns OpenGL off";
    static const bool crashed = probeCrashed();
    return crashed ? "the OpenGL driver fails to start" : "";
}

} // namespace latentlens
