#include "tests/app/driver/Driver.h"
#include "widgets/charts/CurveChart.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/charts/PlotView.h"
#include "widgets/common/EmptyState.h"
#include "widgets/pages/AnalysisPage.h"
#include "widgets/pages/ResultView.h"

#include <QTabWidget>
#include <QTableView>

using namespace latentlens;
using namespace latentlens::test;

class PageTest : public QObject
{
    Q_OBJECT

private slots:
    void theExampleOpensOnTheViolationAndTheChartsFollowTheTable()
    {
        Driver user;
        user.window.showPage("relations");
        auto &page = user.find<AnalysisPage>("relations");
        emit page.findChild<EmptyState *>()->stepRequested();
        user.settle();
        QVERIFY(page.result() && page.result()->ruleFailed);
        QCOMPARE(parseJson(page.result()->json)["relations"],
                 parseJson(cli({"relations", "--example", "--json"}).out)["relations"]);

        auto &table = *qobject_cast<QTableView *>(page.findChild<QTabWidget *>()->widget(0));
        const auto cell = [&](int row, int column) {
            return table.model()->index(row, column).data().toString().toStdString();
        };
        const auto matrixCell = [&](int row, int column) {
            auto &map = *user.find<PlotView>("relationMatrix").findChild<HeatMap *>();
            return map.describe(map.cellRect(row, column).center().toPoint()).toStdString();
        };
        const int violated = table.currentIndex().row();
        VERIFY_CONTAINS(cell(violated, 1), "cyclically");
        QCOMPARE(cell(violated, 2), "holds");
        QCOMPARE(cell(violated, 3), "VIOLATED on 256 of 256");
        QVERIFY2(matrixCell(1, 0).ends_with(": 1"), matrixCell(1, 0).c_str());
        QVERIFY(matrixCell(1, 1).ends_with(": 0"));

        int scaling = 0;
        while (scaling < table.model()->rowCount() && cell(scaling, 1) != "G → 2 G, F → 2 F")
            ++scaling;
        const QModelIndex index = table.model()->index(scaling, 1);
        table.scrollTo(index);
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(index).center());
        QVERIFY2(matrixCell(4, 4).starts_with("Follow-up: G") && matrixCell(4, 4).ends_with(": 2"),
                 matrixCell(4, 4).c_str());

        const int last = table.model()->rowCount() - 1;
        auto &costs = *page.resultView().plotView(0).findChild<CurveChart *>();
        emit costs.pointClicked(1, last);
        QCOMPARE(table.currentIndex().row(), last);
    }
};

LATENTLENS_TEST(PageTest)
#include "PageTest.moc"
