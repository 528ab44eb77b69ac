#include "tests/app/driver/Driver.h"
#include "widgets/charts/CurveChart.h"
#include "widgets/common/EmptyState.h"
#include "widgets/pages/AnalysisDialog.h"
#include "widgets/pages/AnalysisPage.h"

#include <QLineEdit>
#include <QListWidget>
#include <QTabWidget>

using namespace latentlens;
using namespace latentlens::test;

class PageTest : public QObject
{
    Q_OBJECT

private slots:
    void theExampleShowsSharesCurvesAndCounterexamplesAndRunsAgain()
    {
        Driver user;
        user.window.showPage("stability");
        auto &page = user.find<AnalysisPage>("stability");
        emit page.findChild<EmptyState *>()->stepRequested();
        user.settle();
        QVERIFY(page.result());
        const QJsonValue shown = parseJson(page.result()->json);
        const QJsonValue printed = cliJson({"stability", "--example"});
        QCOMPARE(shown["per_class"], printed["per_class"]);
        QCOMPARE(std::ranges::find(page.result()->scalars, "Robust", &Scalar::label)->value,
                 Value(printed["robust"].toDouble()));

        // Robustness falls as the range grows.
        const CurveChart *curves = page.findChildren<CurveChart *>().first();
        const QPointF narrow = *curves->pointPosition(0, 0);
        const QPointF wide = *curves->pointPosition(0, 5);
        QVERIFY(narrow.x() < wide.x() && narrow.y() < wide.y());

        auto *details = page.findChild<QTabWidget *>("resultDetails");
        QCOMPARE(details->tabText(0), "Realised counterexamples");
        QCOMPARE(details->tabText(1), "In the box only");
        const auto *gallery = qobject_cast<QListWidget *>(details->widget(0));
        QVERIFY(gallery->isVisible() && gallery->count() > 10);
        VERIFY_CONTAINS(gallery->item(0)->text().toStdString(), "turned");

        user.trigger("run-stability");
        auto &dialog = user.find<AnalysisDialog>();
        dialog.findChild<QLineEdit *>("rotate")->clear();
        QTest::keyClicks(dialog.findChild<QLineEdit *>("scale"), "2");
        dialog.accept();
        user.settle();
        QCOMPARE(parseJson(page.result()->json)["region"], "scaling ±2%, light -2 to 3");
    }
};

LATENTLENS_TEST(PageTest)
#include "PageTest.moc"
