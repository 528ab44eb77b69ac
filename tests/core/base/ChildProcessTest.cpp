#include "core/base/ChildProcess.h"
#include "tests/support/TestSupport.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

std::string nextLine(ChildProcess &process)
{
    std::optional<std::string> line;
    while (!(line = process.takeLine()) && !process.status())
        process.exchange(1);
    return line.value_or("no line");
}

} // namespace

class ChildProcessTest : public QObject
{
    Q_OBJECT

private slots:
    void moreThanAPipeHoldsGoesBothWays()
    {
        ChildProcess process({"cat"});
        const std::string large(1'000'000, 'x');
        process.send(large + "\r\nsecond\n");
        QVERIFY(nextLine(process) == large);
        QCOMPARE(nextLine(process), "second");
        process.closeInput();
        QCOMPARE(process.wait(), 0);
    }

    void itsEndIsTold()
    {
        ChildProcess failing({"sh", "-c", "echo out; echo err >&2; exit 3"});
        failing.send(std::string(1'000'000, 'x'));
        QCOMPARE(failing.wait(), 3);
        QCOMPARE(failing.output(), "out\n");
        QCOMPARE(failing.errors(), "err\n");
        ChildProcess killed({"sh", "-c", "kill -9 $$"});
        QCOMPARE(killed.wait(), -9);
        VERIFY_CONTAINS(killed.describeEnd(), "signal 9");
        VERIFY_CONTAINS(errorOf([] { const ChildProcess missing({"no-such-program"}); }),
                        "cannot be started");
    }

    void whatItStartedEndsWithIt()
    {
        std::filesystem::path program;
        {
            ChildProcess process({"sh", "-c", "sleep 600 & echo $!; wait"});
            program = "/proc/" + nextLine(process) + "/exe";
            QVERIFY(std::filesystem::exists(program));
        }
        std::error_code ignored;
        QTRY_VERIFY_WITH_TIMEOUT(!std::filesystem::exists(program, ignored), 60'000);
    }
};

LATENTLENS_TEST(ChildProcessTest)
#include "ChildProcessTest.moc"
