#include "tests/widgets/WidgetSupport.h"

#include <QProcess>

using namespace latentlens;
using namespace latentlens::test;

/// A driver is chosen once for a process, so each case runs this program again.
class BrokenOpenGlTest : public QObject
{
    Q_OBJECT

    static constexpr const char *childMark = "LATENTLENS_TEST_BROKEN_OPENGL";

    static void checkFallback()
    {
        SpaceView view;
        view.setCloud(lattice());
        showAt(view, {800, 380});
        QVERIFY(settle(view));
        QVERIFY(view.fallbackReason().startsWith("Shown in 2D, because"));
        QCOMPARE(view.dimensions(), 2);
        QCOMPARE(view.pointAt({400, 190}), 12);
        QCOMPARE_LT(difference(colourAt(view, {400, 190}), ClassColours().colour(2)), 30);
    }

private slots:
    void theViewStillOpens_data()
    {
        QTest::addColumn<QString>("variable");
        QTest::addColumn<QString>("value");
        QTest::newRow("no integration") << "QT_XCB_GL_INTEGRATION" << "none";
        QTest::newRow("old version") << "MESA_GL_VERSION_OVERRIDE" << "2.1";
        // The program is told its platform, but the probe is not, and aborts as it would on a bad driver.
        QTest::newRow("probe crashes") << "QT_QPA_PLATFORM" << "missing";
    }

    void theViewStillOpens()
    {
        if (qEnvironmentVariableIsSet(childMark))
            return checkFallback();
        QFETCH(QString, variable);
        QFETCH(QString, value);
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert(variable, value);
        environment.insert(childMark, "1");
        QProcess child;
        child.setProcessEnvironment(environment);
        child.setProcessChannelMode(QProcess::MergedChannels);
        child.start(QCoreApplication::applicationFilePath(),
                    {"-platform", "xcb", "BrokenOpenGlTest",
                     QString("theViewStillOpens:") + QTest::currentDataTag()});
        QVERIFY(child.waitForFinished(120'000));
        VERIFY_CONTAINS(child.readAll().toStdString(), "3 passed, 0 failed");
        QCOMPARE(child.exitStatus(), QProcess::NormalExit);
    }
};

LATENTLENS_TEST(BrokenOpenGlTest)
#include "BrokenOpenGlTest.moc"
