#include "tests/app/driver/Driver.h"
#include "tests/plugins/history/Reports.h"
#include "widgets/charts/CurveChart.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/common/EmptyState.h"
#include "widgets/pages/AnalysisDialog.h"
#include "widgets/pages/AnalysisPage.h"

#include <QTableView>

using namespace latentlens;
using namespace latentlens::test;

class HistoryPageTest : public QObject
{
    Q_OBJECT

private slots:
    void theExampleAndThenTheUsersReports()
    {
        Driver user;
        user.window.showPage("history");
        auto &page = user.find<AnalysisPage>("history");
        emit page.findChild<EmptyState *>()->stepRequested();
        user.settle();
        QVERIFY(page.result());
        QCOMPARE(parseJson(page.result()->json)["experiment"],
                 cliJson({"history", "--example"})["experiment"]);

        Arguments arguments;
        for (const std::string &report : workedReports(user.folder))
            arguments.add("reports", report);
        user.trigger("run-history");
        emit user.find<AnalysisDialog>().runRequested(arguments);
        user.settle();
        QVERIFY(page.findChild<HeatMap *>()->isVisible());
        const std::vector<double> &cells = page.result()->plots.at(0).series.at(0).y;
        QCOMPARE(std::vector({cells.at(0), cells.at(3), cells.at(5)}), std::vector({1.0, 0.75, 0.5}));
        const auto showsDraws = [](const CurveChart *chart) {
            return chart->plotData().series.at(0).name == "Optimal" && chart->pointPosition(2, 2);
        };
        QVERIFY(std::ranges::any_of(page.findChildren<CurveChart *>(), showsDraws));
        const auto listsLineages = [](const QTableView *table) {
            return table->model()->rowCount() == 4 && table->model()->index(0, 0).data() == "f.js";
        };
        QVERIFY(std::ranges::any_of(page.findChildren<QTableView *>(), listsLineages));
    }
};

LATENTLENS_TEST(HistoryPageTest)
#include "HistoryPageTest.moc"
