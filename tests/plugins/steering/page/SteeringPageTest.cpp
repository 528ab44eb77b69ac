#include "tests/app/driver/Driver.h"
#include "widgets/charts/BarChart.h"
#include "widgets/common/EmptyState.h"
#include "widgets/pages/AnalysisPage.h"

#include <QComboBox>
#include <QListWidget>
#include <QPushButton>

using namespace latentlens;
using namespace latentlens::test;

class SteeringPageTest : public QObject
{
    Q_OBJECT

private slots:
    void theExampleLeadsFromABarToItsFrames()
    {
        Driver user;
        user.window.showPage("steering");
        auto &page = user.find<AnalysisPage>("steering");
        emit page.findChild<EmptyState *>()->stepRequested();
        user.settle();
        QVERIFY(page.result());
        const QJsonValue sizes = parseJson(page.result()->json)["sizes"];
        QCOMPARE(sizes, cliJson({"steering", "--example"})["sizes"]);

        const auto bars = [&] { return page.findChild<BarChart *>(); };
        const auto gallery = [&] { return page.findChild<QListWidget *>(); };
        const QJsonValue top = sizes[0]["groups"][0];
        QCOMPARE(bars()->barData().categories.front(),
                 top["name"].toString() + " (" + top["inc"]["letters"].toString() + ")");
        QCOMPARE(gallery()->count(), 7 * 6);

        const auto blur = int(bars()->barData().series.front().notes.indexOf("Blur"));
        QTest::mouseClick(bars(), Qt::LeftButton, {}, bars()->barRect(blur, 0).center());
        user.settle();
        QCOMPARE(bars()->highlighted(), blur);
        QCOMPARE(gallery()->count(), 6);
        for (int entry = 0; entry < gallery()->count(); ++entry)
            QVERIFY(gallery()->item(entry)->text().startsWith("blur "));
        user.find<QPushButton>("allGroups").click();
        QCOMPARE(gallery()->count(), 7 * 6);

        user.choose("steeringView", "Triples");
        QCOMPARE(bars()->barData().categories.size(), 35);
    }

    void aSaturatedResultOffersItsThreshold()
    {
        Driver user;
        const std::filesystem::path project = user.folder / "project";
        const QJsonValue kept =
            cliJson({"steering", "--example", "--sizes", "1", "--threshold", "0", "--project", project});
        user.workspace().open(project);
        user.window.showPage("steering");
        user.settle();
        auto &views = user.find<QComboBox>("steeringView");
        QCOMPARE(views.currentText(), "Threshold sweep");

        auto &again = user.find<QPushButton>("useSuggestedThreshold");
        QVERIFY(again.isVisible());
        again.click();
        user.settle();
        QCOMPARE(parseJson(user.find<AnalysisPage>("steering").result()->json)["threshold"],
                 kept["suggested_threshold"]);
        QCOMPARE(views.currentText(), "Single changes");
        QVERIFY(!again.isVisible());
    }
};

LATENTLENS_TEST(SteeringPageTest)
#include "SteeringPageTest.moc"
