#include "tests/app/driver/Driver.h"
#include "tests/plugins/interface/checks/UserPlugins.h"
#include "widgets/charts/CurveChart.h"
#include "widgets/common/Banner.h"
#include "widgets/common/EmptyState.h"
#include "widgets/pages/AnalysisDialog.h"
#include "widgets/pages/AnalysisPage.h"
#include "widgets/pages/ResultView.h"

#include <QComboBox>
#include <QSignalSpy>

using namespace latentlens;
using namespace latentlens::test;

class DefaultPageTest : public QObject
{
    Q_OBJECT

private slots:
    void initTestCase()
    {
        namePluginFolders(userPlugins("faulty").string() + ":" + userPlugins("sound").string());
    }

    void failuresAreShownAndTheExampleRunsWithNoProject()
    {
        Driver user;
        QCOMPARE(user.window.findChildren<Banner *>("pluginBanner").size(), 5);
        user.window.showPage("brightness");
        auto &page = user.find<AnalysisPage>("brightness");
        QVERIFY(page.isVisible());
        emit page.findChild<EmptyState *>()->stepRequested();
        user.settle();
        QVERIFY(page.result());
        QCOMPARE(parseJson(page.result()->json), cliJson({"brightness", "--example"}));
    }

    void thePageShowsWhatTheCommandLineKeptAndRunsAgain()
    {
        Driver user;
        user.openAnalysed({"--train", input("odd-names.npz")});
        cliJson({"brightness", "--data", writeFlatImages(user.folder / "images"), "--project",
                 user.folder / "project"});
        user.window.showPage("brightness");
        user.settle();
        auto &page = user.find<AnalysisPage>("brightness");
        QVERIFY(page.result());

        auto *chart = page.findChild<CurveChart *>();
        const QPointF light = *chart->pointPosition(0, 0);
        const QPointF dark = *chart->pointPosition(0, 1);
        QVERIFY(light.x() < dark.x() && light.y() < dark.y());
        VERIFY_CONTAINS(chart->describe(dark.toPoint()).toStdString(), "0.2");
        const QSignalSpy clicks(&page.resultView(), &ResultView::plotClicked);
        QTest::mouseClick(chart, Qt::LeftButton, {}, dark.toPoint());
        QCOMPARE(clicks.value(0), QVariantList({0, 0, 1}));

        user.trigger("run-brightness");
        emit user.find<AnalysisDialog>().runRequested({{"data", user.folder / "images"}, {"least", "0.5"}});
        user.settle();
        QVERIFY(page.result()->ruleFailed);
        QTRY_COMPARE_WITH_TIMEOUT(page.findChild<QComboBox *>("keptResults")->count(), 2, patience);
    }
};

LATENTLENS_TEST(DefaultPageTest)
#include "DefaultPageTest.moc"
