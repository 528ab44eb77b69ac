#include "tests/app/driver/Driver.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/charts/PlotView.h"
#include "widgets/pages/ResultView.h"
#include "widgets/pages/RobustnessPage.h"

#include <QTabWidget>

using namespace latentlens;
using namespace latentlens::test;

class RobustnessTest : public QObject
{
    Q_OBJECT

private slots:
    void aCellOpensTheImagesThatBroke()
    {
        Driver user;
        user.openAnalysed(sampleInputs());
        const QJsonValue table = cliJson({"robustness", "--project", user.folder / "project", "--condition",
                                          "blur=3", "--condition", "rotate=90"});
        cliJson({"fuzz", "--project", user.folder / "project", "--calls", "200"});
        QTRY_COMPARE_WITH_TIMEOUT(user.snapshot().study.setCount(), 3, patience);
        user.window.showPage("robustness");
        user.settle();
        ResultView &view = user.find<RobustnessPage>().resultView();
        const auto title = [&] { return view.findChild<QTabWidget *>()->tabText(0); };
        QVERIFY2(title().startsWith("rotate=90 breaks"), qPrintable(title()));

        auto &map = dynamic_cast<HeatMap &>(view.plotView(0).chart());
        QTest::mouseClick(&map, Qt::LeftButton, {}, map.cellRect(0, 0).center().toPoint());
        user.settle();
        QCOMPARE(title(), QString("blur=3 breaks %1").arg(table["conditions"][0]["broken"].toArray().size()));
    }
};

LATENTLENS_TEST(RobustnessTest)
#include "RobustnessTest.moc"
