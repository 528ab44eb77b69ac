#include "core/base/Leaving.h"
#include "tests/app/PlantedMutants.h"
#include "tests/app/driver/Driver.h"
#include "widgets/charts/BarChart.h"
#include "widgets/charts/CurveChart.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/charts/PlotView.h"
#include "widgets/pages/ResultView.h"
#include "widgets/pages/mutation/KillingList.h"

#include <fmt/format.h>

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTabWidget>
#include <QTableView>

using namespace latentlens;
using namespace latentlens::test;

namespace {

void openMutants(Driver &user)
{
    user.openAnalysed(mutantStudyInputs());
    plantMutants(user.folder / "project");
    user.window.showPage("mutation");
    user.find<QTabWidget>("mutationTabs").setCurrentIndex(1);
    user.settle();
}

template <typename Kind>
Kind &chartOf(Driver &user, const QString &name)
{
    return dynamic_cast<Kind &>(user.find<PlotView>(name).chart());
}

QJsonValue correlated(Driver &user, const Words &more = {})
{
    return cliJson(Words{"correlate", "--project", user.folder / "project"} + more);
}

QString cell(Driver &user, const QString &table, int row, int column)
{
    return user.find<QTableView>(table).model()->index(row, column).data().toString();
}

QString pooledR(const QJsonValue &result)
{
    return QString::number(result["scores"]["lscd"]["pooled"]["r"].toDouble(), 'f', 4);
}

} // namespace

class MutationPageTest : public QObject
{
    Q_OBJECT

private slots:
    void thePlotsHoldThePointsOfCorrelate()
    {
        Driver user;
        openMutants(user);
        const QJsonValue result = correlated(user);
        for (const auto &[score, scale] : {std::pair("lscd", 1), {"dsc", 1}, {"accuracy", 100}}) {
            const Plot plot = chartOf<CurveChart>(user, QString(score) + "Scatter").plotData();
            const QJsonValue figures = result["scores"][score];
            VERIFY_CONTAINS(plot.title, fmt::format("r = {:.2f}, p =", figures["pooled"]["r"].toDouble()));
            QCOMPARE(plot.series[1].x.size(), 12U);
            for (int mutant = 0; mutant < 12; ++mutant) {
                const QJsonValue onHard = result["mutants"][mutant]["sets"]["hard"];
                QCOMPARE(plot.series[1].x[mutant], scale * onHard[score].toDouble());
                QCOMPARE(plot.series[1].y[mutant], onHard["mutation_score"].toDouble());
            }
            const Plot::Series &line = plot.series[2];
            VERIFY_NEAR(line.y[50],
                        figures["line"]["intercept"].toDouble() +
                            figures["line"]["slope"].toDouble() * line.x[50] / scale,
                        1e-9);
        }
        QCOMPARE(cell(user, "agreementTable", 0, 2), pooledR(result));
        QCOMPARE(cell(user, "agreementTable", 3, 0), "In hard");
        const Plot bySet =
            static_cast<CurveChart &>(user.find<ResultView>("byDataSet").plotView(0).chart()).plotData();
        QCOMPARE(bySet.series[0].y[1], result["by_data_set"]["sets"][1]["mutation_score"].toDouble());

        user.choose("colourPointsBy", "Colour: fault");
        QCOMPARE(chartOf<CurveChart>(user, "lscdScatter").plotData().series[0].x.size(), 20U);
        QVERIFY(user.find<QLabel>("scatterLegend").text().contains("blind"));
    }

    void aPointIsNamedWhereThereIsRoom()
    {
        CurveChart chart;
        chart.resize(600, 400);
        chart.show();
        Plot::Series points;
        points.style = Plot::Series::Style::Points;
        points.x = {0, 1, 1, 1, 2};
        points.y = {0, 1, 1, 1, 2};
        points.notes = {std::string(80, 'w'), "right", "left", "crowded", "at the edge"};
        Plot plot;
        plot.series = {points};
        chart.setData(plot);
        chart.picture();

        const QList names = chart.pointNames();
        QCOMPARE(names.size(), 3);
        QCOMPARE((QStringList{names[0].text, names[1].text, names[2].text}),
                 (QStringList{"right", "left", "at the edge"}));
        QVERIFY(names[0].box.left() > chart.pointPosition(0, 1)->x());
        QVERIFY(names[1].box.right() < chart.pointPosition(0, 2)->x());
        QVERIFY(names[2].box.right() < chart.pointPosition(0, 4)->x());
    }

    void aClickOnADotShowsItsMutant()
    {
        Driver user;
        openMutants(user);
        auto &scatter = chartOf<CurveChart>(user, "accuracyScatter");
        QTest::mouseClick(&scatter, Qt::LeftButton, {}, scatter.pointPosition(1, 11)->toPoint());
        user.settle();
        QCOMPARE(user.find<QLabel>("mutantName").text(), "blind=2");
        QCOMPARE(user.find<QTableView>("mutantTable").currentIndex().row(), 11);

        const QJsonValue expected = expectedOfMutants()["figures"]["hard"]["blind=2"];
        const BarData bars = chartOf<BarChart>(user, "mutantBars").barData();
        for (int label = 0; label < 4; ++label) {
            QCOMPARE(bars.series[0].values[label],
                     user.snapshot().scores.sets[2].dispersion.perClass[label].lscd);
            VERIFY_NEAR(bars.series[1].values[label], expected["class_lscd"][label].toDouble(), 1e-5);
        }
        QCOMPARE(user.find<SpaceView>("mutantCloud").pointsDrawn(), 200);
        QJsonArray rows;
        for (const int row : user.find<KillingList>().places())
            rows.append(row);
        QCOMPARE(rows, expected["killing_rows"].toArray());

        QTest::mouseClick(&user.find<QPushButton>("selectKilling"), Qt::LeftButton);
        user.settle();
        QVERIFY(user.find<QWidget>("latent").isVisible());
        QCOMPARE(std::ssize(user.listed()), rows.size());
        for (const int point : user.listed())
            QVERIFY(rows.contains(point - user.snapshot().firstPoint(2)));
    }

    void aCellOfTheHeatMapListsItsClassAlone()
    {
        Driver user;
        openMutants(user);
        user.find<QTabWidget>("studyTables").setCurrentIndex(1);
        user.settle();
        auto &map = chartOf<HeatMap>(user, "mutantHeatMap");
        QTest::mouseClick(&map, Qt::LeftButton, {}, map.cellRect(9, 2).center().toPoint());
        user.settle();
        const double share = expectedOfMutants()["figures"]["test"]["noise=10"]["class_scores"][2].toDouble();
        QCOMPARE(user.find<QLabel>("killingCount").text(),
                 QString("%1 killing inputs of class 2").arg(qRound(100 * share)));
    }

    void theTableSortsAndKeepsItsChoice()
    {
        Driver user;
        openMutants(user);
        auto &table = user.find<QTableView>("mutantTable");
        QCOMPARE(table.model()->rowCount(), 13);
        table.horizontalHeader()->setSortIndicator(3, Qt::DescendingOrder);
        QCOMPARE(cell(user, "mutantTable", 0, 0), "scale=30");
        QCOMPARE(cell(user, "mutantTable", table.currentIndex().row(), 0), "noise=1");
        table.setCurrentIndex(table.model()->index(12, 0));
        user.settle();
        QCOMPARE(user.find<QLabel>("mutantName").text(), "wild");
        QCOMPARE(user.find<KillingList>().rowCount(), 0);
    }

    void thePapersRulesMatchTheirCommand()
    {
        Driver user;
        openMutants(user);
        user.choose("presetChoice", "The paper's rules");
        const QJsonValue result = correlated(user, {"--preset", "paper"});
        QCOMPARE(cell(user, "agreementTable", 0, 2), pooledR(result));
        QCOMPARE(user.find<QTableView>("leftOut").model()->rowCount(), result["left_out"].toArray().size());
        user.choose("mutantSet", "On mixed");
        QCOMPARE(user.find<SpaceView>("mutantCloud").pointsDrawn(), 155);
        user.trigger("copyCorrelate");
        QVERIFY(QGuiApplication::clipboard()->text().endsWith("--preset paper"));

        user.choose("kindChoice", "Mutants from outside");
        QCOMPARE(user.find<QTableView>("mutantTable").model()->rowCount(), 0);
        QCOMPARE(user.find<QLabel>("mutantName").text(), "No mutant");
    }

    void thePageFollowsTheProject()
    {
        Driver user;
        user.openAnalysed(mutantStudyInputs());
        user.window.showPage("mutation");
        user.find<QTabWidget>("mutationTabs").setCurrentIndex(1);
        user.settle();
        auto &table = user.find<QTableView>("mutantTable");
        QVERIFY(!table.isVisible());
        for (const int count : {1, 2, 3}) {
            withMutantStore(user.folder / "project",
                            [&](MutantStore &store) { plantMutant(store, "noise", count); });
            QTRY_COMPARE_WITH_TIMEOUT(table.model()->rowCount(), count, patience);
        }
        QVERIFY(table.isVisible());
        QCOMPARE(cell(user, "agreementTable", 0, 2), pooledR(correlated(user)));
        user.trigger("closeProject");
        QVERIFY(!table.isVisible());
    }

    void workCanTellAClosedProjectFromACancel()
    {
        for (const bool closes : {false, true}) {
            std::atomic<int> leaving = -1;
            JobChannel queue;
            queue.submit({}, [&](Context &context) -> JobChannel::Delivery {
                while (errorOf([&] { context.checkpoint(); }) == "no error")
                    std::this_thread::yield();
                leaving = isLeaving(context);
                return {};
            });
            closes ? queue.abandon() : queue.cancel();
            QTRY_COMPARE_WITH_TIMEOUT(leaving.load(), int(closes), patience);
        }
    }
};

LATENTLENS_TEST(MutationPageTest)
#include "MutationPageTest.moc"
