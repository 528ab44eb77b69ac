#include "core/base/Files.h"
#include "core/study/ImportArguments.h"
#include "tests/app/driver/Driver.h"
#include "widgets/charts/BarChart.h"
#include "widgets/common/Banner.h"
#include "widgets/pages/StartPage.h"
#include "widgets/pages/import/ImportDialog.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QListWidget>
#include <QPushButton>
#include <QTableView>

using namespace latentlens;
using namespace latentlens::test;

namespace {

QString path(const std::string &name)
{
    return QString::fromStdString(input(name));
}

} // namespace

class JourneyTest : public QObject
{
    Q_OBJECT

private slots:
    void fromTheStartPageToAClickOnABar()
    {
        Driver user;
        QTest::mouseClick(&user.find<QPushButton>("openSample"), Qt::LeftButton);
        user.settle();
        QCOMPARE(user.view().pointsDrawn(), 16'000);
        QVERIFY(user.find<QLabel>("device").text().contains("thread"));

        const QJsonValue sets = cliJson(Words{"analyze"} + sampleInputs())["sets"];
        const BarData bars = user.find<BarChart>().barData();
        QCOMPARE(bars.series.size(), 2U);
        for (const BarSeries &series : bars.series) {
            for (int index = 0; index < 10; ++index) {
                QCOMPARE(bars.categories[index], sets[series.name]["per_class"][index]["class"].toString());
                QCOMPARE(series.values[index], sets[series.name]["per_class"][index]["overlap"].toDouble());
            }
        }

        user.clickBar(6, 1);
        QCOMPARE(std::ssize(user.listed()), sets["test"]["per_class"][6]["count"].toInt());
        const std::vector distances = user.snapshot().pointNumbers("distance");
        QVERIFY(std::ranges::all_of(user.listed(),
                                    [&](int point) { return point >= 12'000 && user.labelOf(point) == 6; }));
        QVERIFY(std::ranges::is_sorted(user.listed(), std::greater(),
                                       [&](int point) { return distances[point]; }));
        QCOMPARE(user.workspace().selection().current(), user.listed().front());

        user.trigger("closeProject");
        QCOMPARE(user.find<QListWidget>("recentProjects").count(), 1);
        cliJson({"analyze", "--project", sampleArguments().text("project"), "--layer", "fc2"});
        user.trigger("openSample");
        QCOMPARE(user.snapshot().study.layer, "fc2");
    }

    void cancellingHalfWayKeepsTheFinishedSet()
    {
        Driver user;
        const Words slow = slowInputs();
        user.workspace().analyze(
            {{"model", slow[1]}, {"train", slow[3]}, {"test", slow[5]}, {"project", user.folder.path()}});
        QTRY_VERIFY_WITH_TIMEOUT(user.workspace().snapshot() && user.snapshot().isPartial &&
                                     user.snapshot().size() > 100,
                                 patience);
        QTRY_VERIFY_WITH_TIMEOUT(
            user.view().statusText().contains("Provisional") && user.view().pointsDrawn() > 40, patience);
        QTRY_VERIFY_WITH_TIMEOUT(user.find<QPushButton>("cancelJob").isVisible(), patience);
        QTest::mouseClick(&user.find<QPushButton>("cancelJob"), Qt::LeftButton);
        user.settle();
        QCOMPARE(user.view().pointsDrawn(), 40);
        QVERIFY(!user.find<Banner>("errorBanner").isVisible());
        QVERIFY(user.find<QLabel>("statusMessage").text().startsWith("Cancelled"));
        QCOMPARE(cliJson({"inspect", user.folder.path()})["sets"].toObject().keys(), QStringList{"train"});
    }

    void droppedFilesAreTriedAndTheFixIsOneClick()
    {
        Driver user;
        user.drop({path("untidy"), path("bgr.pt")});
        auto &dialog = user.find<ImportDialog>();
        QTRY_VERIFY_WITH_TIMEOUT(!dialog.isChecking(), patience);
        QCOMPARE(user.find<QTableView>("classMap").model()->rowCount(), 3);
        QCOMPARE(user.find<QTableView>("skipped").model()->index(0, 1).data(), "red/0.jpg");
        QVERIFY(user.find<QComboBox>("layer").count() > 1);

        const QList<QPushButton *> fixes = dialog.findChildren<QPushButton *>("fix");
        const auto fix = std::ranges::find_if(fixes, &QWidget::isVisible);
        QVERIFY(fix != fixes.end());
        QTest::mouseClick(*fix, Qt::LeftButton);
        QTest::mouseClick(&user.find<QPushButton>("copyCommand"), Qt::LeftButton);
        const std::string command = QGuiApplication::clipboard()->text().toStdString();
        VERIFY_CONTAINS(command, "--colour bgr");
        QTest::mouseClick(&user.find<QPushButton>("run"), Qt::LeftButton);
        user.settle();
        QCOMPARE(user.snapshot().scores.sets[0].dispersion.overall.accuracy, 1.0);
        QVERIFY(user.find<Banner>("warningBanner").text().contains("red/0.jpg"));

        const ProcessResult typed =
            runProcess("/bin/sh", {"-c", "PATH=\"$0\" " + command + " --json", programFolder()});
        QCOMPARE(parseJson(typed.out)["sets"]["train"]["lscd"].toDouble(),
                 user.snapshot().scores.sets[0].dispersion.overall.lscd);
    }

    void aRunThatTheTrialStopsGoesOnWithOneClick()
    {
        Driver user;
        user.workspace().analyze(
            {{"model", input("bgr.pt")}, {"train", input("colours")}, {"project", user.folder / "p"}});
        user.settle();
        auto &banner = user.find<Banner>("errorBanner");
        VERIFY_CONTAINS(banner.text().toStdString(), "The normalisation looks wrong");
        QTest::mouseClick(banner.findChild<QPushButton *>("fix"), Qt::LeftButton);
        user.settle();
        QCOMPARE(user.snapshot().scores.sets[0].dispersion.overall.accuracy, 1.0);
        QVERIFY(!banner.isVisible());

        const std::string image = input("colours/red/0.jpg");
        const std::string before = readFile(image);
        VERIFY_CONTAINS(errorOf([&] { user.find<BarChart>().save(QString::fromStdString(image)); }),
                        "The project needs this file");
        QCOMPARE(readFile(image), before);
    }

    void badInputIsABannerAndWhatWasTypedStays()
    {
        Driver user;
        user.workspace().analyze(
            {{"model", "gone.pt"}, {"train", input("colours")}, {"project", user.folder / "p"}});
        user.settle();
        QVERIFY(user.find<StartPage>().isVisible() && user.find<Banner>("errorBanner").isVisible());
        VERIFY_CONTAINS(user.find<Banner>("errorBanner").text().toStdString(), "gone.pt");
        user.trigger("importData");
        QCOMPARE(user.find<ImportDialog>().arguments().text("train"), input("colours"));
    }

    void theCommandLineWritesToTheOpenProject()
    {
        Driver user;
        user.openAnalysed({"--train", input("worked-train.npz")});
        user.clickBar(1, 0);
        cliJson({"analyze", "--project", user.folder / "project", "--test", input("worked-test.npz")});
        cliJson({"tag", "--project", user.folder / "project", "--name", "seen", "--sample", "2"});
        QTRY_COMPARE_WITH_TIMEOUT(user.workspace().marks().tagsOf(6), QStringList{"seen"}, patience);
        user.choose("barFigure", "LSCD");
        QCOMPARE(user.find<BarChart>().barData().series[1].values, std::vector({3.0, 6.0}));
        QCOMPARE(user.listed(), std::vector({2, 3}));
    }

    void theFocusAndTheScoresFollowChangesOfTheSets()
    {
        Driver user;
        const auto change = [&](const Words &words, int setCount) {
            cliJson(Words{"analyze", "--project", user.folder / "project"} + words);
            QTRY_COMPARE_WITH_TIMEOUT(user.snapshot().study.setCount(), setCount, patience);
            user.settle();
        };
        const std::string data = input("worked-test.npz");
        user.openAnalysed({"--train", input("worked-train.npz"), "--test", data, "--set", "dark=" + data,
                           "--metrics", "dsa"});
        user.clickBar(0, 2);
        change({"--set", "night=" + input("nan-test.npz")}, 4);
        change({"--remove", "test"}, 3);
        QCOMPARE(user.snapshot().study.sets[user.workspace().selection().focusSet()].name, "dark");
        user.choose("sortBy", "Sort: DSA");
        QCOMPARE(user.snapshot().scores.sets[2].values("dsa").size(), 3U);
    }

    void openDrawsSavesAndExits()
    {
        const ScratchFolder folder;
        cliJson({"analyze", "--project", folder / "p", "--train", input("odd-names.npz")});
        const Words words{"--theme",       "dark",     "--page",       "latent",
                          "--window-size", "1366x768", "--screenshot", folder / "shot.png"};
        QCOMPARE(cli(Words{"open", folder / "p"} + words).status, 0);
        const QImage shot(QString::fromStdString(folder / "shot.png"));
        QCOMPARE(shot.size(), QSize(1366, 768));
        QCOMPARE_LT(shot.pixelColor(2, 400).lightness(), 80);
        VERIFY_CONTAINS(refusal(Words{"open", folder / "nothing"} + words), "no LatentLens project");
        VERIFY_CONTAINS(
            runProcess("/usr/bin/env", {"-u", "DISPLAY", programFolder() / "latentlens", "open"}).err,
            "no display");
    }
};

LATENTLENS_TEST(JourneyTest)
#include "JourneyTest.moc"
