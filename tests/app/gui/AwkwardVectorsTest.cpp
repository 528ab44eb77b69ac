#include "tests/app/driver/Driver.h"
#include "widgets/charts/BarChart.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/common/Banner.h"

#include <QLineEdit>
#include <QListWidget>
#include <QScopeGuard>
#include <QTabWidget>

using namespace latentlens;
using namespace latentlens::test;

namespace {

Words sets(const std::string &train, const std::string &test)
{
    return {"--train", input(train), "--test", input(test)};
}

} // namespace

class AwkwardVectorsTest : public QObject
{
    Q_OBJECT

private slots:
    void rowsThatAreNotFiniteAreLeftOutAndCounted()
    {
        Driver user;
        user.openAnalysed(sets("worked-train.npz", "nan-test.npz"));
        QCOMPARE(user.view().pointsDrawn(), 7);
        user.choose("barFigure", "LSCD");
        QCOMPARE(user.find<BarChart>().barData().series[1].values, std::vector({3.0, 6.0}));
        VERIFY_CONTAINS(user.find<Banner>("warningBanner").text().toStdString(), "Left out 2 of 5 vectors");
    }

    void degenerateSetsFinishAndSayWhatIsUndefined_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("projection");
        QTest::addColumn<QString>("caption");
        QTest::addRow("all equal") << "equal.npz" << "PCA" << "undefined";
        QTest::addRow("one dimension, four points") << "flat.npz" << "PCA" << "only 1 axis";
        QTest::addRow("one class") << "one-class.npz" << "LDA" << "undefined";
    }

    void degenerateSetsFinishAndSayWhatIsUndefined()
    {
        QFETCH(QString, file);
        QFETCH(QString, projection);
        QFETCH(QString, caption);
        Driver user;
        user.openAnalysed(sets(file.toStdString(), file.toStdString()) + Words{"--metrics", "all"});
        user.clickBar(0, 1);
        for (const char *method : {"UMAP", "Boundary", "LDA"}) {
            user.choose("projection", method);
            QCOMPARE(user.view().pointsDrawn(), user.snapshot().size());
        }
        for (const char *tab : {"Distances", "Confusion", "Centroids", "Scores"})
            user.showTab(tab);
        user.choose("projection", projection);
        VERIFY_CONTAINS(user.view().statusText().toStdString(), caption.toStdString());
        QVERIFY(user.workspace().diagnosis() && !user.find<Banner>("errorBanner").isVisible());
    }

    void undefinedSurprisesAreCountedAndLeftOut()
    {
        Driver user;
        user.openAnalysed(sets("twins-train.npz", "twins-test.npz"));
        user.choose("sortBy", "Sort: DSA");
        // Only (6, 0) has one: 1 from (5, 0), which is 5 from the other class.
        QCOMPARE(user.listed().front(), 5);
        const std::vector<std::vector<Value>> &rows = user.snapshot().summaries[1].rows;
        QVERIFY(std::ranges::contains(rows, std::vector<Value>{"DSA, mean", "no data", "0.20"}));
        QVERIFY(std::ranges::contains(rows, std::vector<Value>{"DSA, samples without one", "no data", "2"}));
    }

    void largeSortedDataIsSampledOnlyWhileItMoves()
    {
        Driver user;
        user.openAnalysed({"--train", input("sorted.npz")});
        QCOMPARE(user.snapshot().scores.sets[0].dispersion.overall.count, 120'000);
        QTest::mousePress(&user.view(), Qt::LeftButton, {}, {300, 200});
        QTest::mouseMove(&user.view(), {340, 210});
        user.view().drawNow();
        QCOMPARE_LT(user.view().pointsDrawn(), 60'000);
        VERIFY_CONTAINS(user.view().statusText().toStdString(), "stratified");
        QTest::mouseRelease(&user.view(), Qt::LeftButton, {}, {340, 210});
        user.settle();
        QCOMPARE(user.view().pointsDrawn(), 120'000);
    }

    void aThousandClassesCanBeSearchedAndChosen()
    {
        Driver user;
        user.openAnalysed(sets("many-train.npz", "many-test.npz"));
        user.find<QTabWidget>("sideTabs").setCurrentIndex(1);
        QTest::keyClicks(&user.find<QLineEdit>("classSearch"), "987");
        auto &classes = user.find<QListWidget>("classes");
        user.settle();
        QTest::mouseClick(classes.viewport(), Qt::LeftButton, {}, {120, 10});
        user.settle();
        QCOMPARE(user.listed().size(), 25U);
        auto &bars = user.find<BarChart>();
        QVERIFY(!bars.barRect(987, 1).isEmpty());
        QVERIFY(bars.barData().chips[987] != bars.barData().chips[986]);
        user.showTab("Confusion");
        user.trigger("allClasses");
        QTRY_VERIFY_WITH_TIMEOUT(!user.find<HeatMap>("confusion").cellRect(987, 987).isEmpty(), patience);
    }

    void usersNamesAreNeverReadAsMarkup()
    {
        Driver user;
        user.openAnalysed(sets("odd-names.npz", "odd-names.npz"));
        user.clickBar(user.snapshot().study.classIndex("<b>bold</b>"), 1);
        int shown = 0;
        for (const QLabel *label : user.window.findChildren<QLabel *>()) {
            shown += label->text().contains("<b>");
            QVERIFY(!label->text().contains("<b>") || label->textFormat() == Qt::PlainText);
            QVERIFY(!label->toolTip().contains("<b>"));
        }
        QVERIFY(shown >= 2);
    }

    void withoutOpenGlTheViewIsFlatAndSaysWhy()
    {
        qputenv("LATENTLENS_NO_OPENGL", "1");
        const auto restore = qScopeGuard([] { qunsetenv("LATENTLENS_NO_OPENGL"); });
        Driver user;
        user.openAnalysed({"--train", input("one-class.npz")});
        VERIFY_CONTAINS(user.view().fallbackReason().toStdString(), "OpenGL");
        QCOMPARE(user.workspace().layout()->request.dimensions, 2);
        QTest::mouseClick(&user.view(), Qt::LeftButton, {}, user.view().screenPosition(4)->toPoint());
        QCOMPARE(user.workspace().selection().current(), 4);
    }
};

LATENTLENS_TEST(AwkwardVectorsTest)
#include "AwkwardVectorsTest.moc"
