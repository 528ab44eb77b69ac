#pragma once

#include "core/base/Error.h"

#include <QTemporaryDir>
#include <QTest>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace latentlens::test {

bool registerTest(const char *name, QObject *(*create)());

/// Runs the class that the first argument names, or all of them, in private user folders.
/// Further arguments are Qt Test's.
int runTests(int argc, char **argv);

std::filesystem::path sourcePath(const std::filesystem::path &relative);
std::filesystem::path fixturePath(const std::filesystem::path &relative);
std::filesystem::path referencePath(const std::filesystem::path &relative);
std::filesystem::path pythonProgram();

class ScratchFolder
{
public:
    std::filesystem::path path() const { return m_folder.path().toStdString(); }
    std::filesystem::path operator/(const std::filesystem::path &name) const { return path() / name; }

private:
    QTemporaryDir m_folder;
};

struct ProcessResult
{
    int status = -1; ///< -1 after a crash.
    std::string out;
    std::string err;
};

ProcessResult runProcess(const std::filesystem::path &program, const std::vector<std::string> &arguments);

/// The whole message of the Error that the action throws, or "no error".
std::string errorOf(const std::function<void()> &action);

} // namespace latentlens::test

#define LATENTLENS_TEST(Class)                                                                               \
    static const bool registered##Class =                                                                    \
        latentlens::test::registerTest(#Class, []() -> QObject * { return new (Class); });

#define VERIFY_CONTAINS(text, part)                                                                          \
    do {                                                                                                     \
        const std::string whole = std::string().append(text);                                                \
        QVERIFY2(whole.contains(part), whole.c_str());                                                       \
    } while (false)

#define VERIFY_NEAR(actual, expected, tolerance)                                                             \
    do {                                                                                                     \
        const double got = (actual);                                                                         \
        const double wanted = (expected);                                                                    \
        QVERIFY2(std::abs(got - wanted) <= (tolerance),                                                      \
                 qPrintable(QString("%1, not %2").arg(got, 0, 'g', 10).arg(wanted, 0, 'g', 10)));            \
    } while (false)
