#include "tests/support/TestSupport.h"

#include <QProcess>

#include <clocale>
#include <map>
#include <memory>

namespace latentlens::test {
namespace fs = std::filesystem;
namespace {

auto &registry()
{
    static std::map<std::string, QObject *(*)()> tests;
    return tests;
}

} // namespace

bool registerTest(const char *name, QObject *(*create)())
{
    return registry().emplace(name, create).second;
}

int runTests(int argc, char **argv)
{
    std::setlocale(LC_NUMERIC, "C");
    const ScratchFolder home;
    for (const char *variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"})
        qputenv(variable, (home / variable).c_str());

    QStringList arguments(argv, argv + argc);
    const std::string wanted = argc > 1 ? arguments.takeAt(1).toStdString() : "";
    if (!wanted.empty() && !registry().contains(wanted)) {
        qCritical("There is no test class %s.", wanted.c_str());
        return 2;
    }
    int failures = 0;
    for (const auto &[name, create] : registry()) {
        if (wanted.empty() || wanted == name)
            failures += QTest::qExec(std::unique_ptr<QObject>(create()).get(), arguments);
    }
    return failures > 0 ? 1 : 0;
}

fs::path sourcePath(const fs::path &relative)
{
    return SOURCE_FOLDER / relative;
}

fs::path fixturePath(const fs::path &relative)
{
    return FIXTURE_FOLDER / relative;
}

fs::path referencePath(const fs::path &relative)
{
    return REFERENCE_FOLDER / relative;
}

fs::path pythonProgram()
{
    return PYTHON_PROGRAM;
}

ProcessResult runProcess(const fs::path &program, const std::vector<std::string> &arguments)
{
    QStringList words;
    for (const std::string &argument : arguments)
        words << QString::fromStdString(argument);
    QProcess process;
    process.start(QString::fromStdString(program), words);
    const bool exited = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

std::string errorOf(const std::function<void()> &action)
{
    try {
        action();
    } catch (const Error &error) {
        return error.what();
    }
    return "no error";
}

} // namespace latentlens::test
