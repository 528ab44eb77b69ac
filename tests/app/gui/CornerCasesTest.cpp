#include "core/base/Files.h"
#include "tests/app/MadeUpCampaign.h"
#include "tests/app/driver/Driver.h"
#include "widgets/common/Banner.h"
#include "widgets/common/ImageStrip.h"
#include "widgets/common/ParameterForm.h"
#include "widgets/common/Picture.h"
#include "widgets/pages/cases/CaseGallery.h"
#include "widgets/pages/cases/CornerCasesPage.h"
#include "widgets/pages/cases/LaunchDialog.h"
#include "widgets/pages/cases/ResultTab.h"

#include <QAction>
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QInputDialog>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTabBar>

#include <fmt/format.h>

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

#define WAIT_FOR(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, patience)

namespace {

class Reviewer : public Driver
{
public:
    CornerCasesPage &page() { return find<CornerCasesPage>(); }
    CaseList &list() { return page().list(); }
    const Judgement &judgementOf(int number) { return page().campaign().judged().judgements[number]; }
    QString label(const QString &name) { return find<QLabel>(name).text(); }
    QImage picture(const QString &name) { return static_cast<Picture &>(find<QWidget>(name)).image(); }
    QJsonValue review(const Words &words)
    {
        return cliJson(Words{"review", "--project", folder / "project"} + words);
    }
    void click(const QString &button) { QTest::mouseClick(&find<QPushButton>(button), Qt::LeftButton); }

    void activate()
    {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window, patience));
    }

    /// To whatever has the focus, as a keyboard does.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(QApplication::focusWidget(), key, modifiers);
    }

    void reopen()
    {
        workspace().close();
        workspace().open(folder / "project");
        window.showPage("corner-cases");
        settle();
    }

    void openMadeUp(int caseCount)
    {
        makeUpCampaign(*Project::openOrCreate(folder / "project"), "night", caseCount);
        reopen();
    }

    LaunchDialog &openLaunchDialog(const Arguments &typed)
    {
        find<QAction>("newCampaign").trigger();
        auto &dialog = find<LaunchDialog>();
        dialog.findChild<ParameterForm *>()->setArguments(typed);
        return dialog;
    }

    void launch()
    {
        click("run");
        activate();
    }
};

QJsonArray casesOf(const std::string &project, const std::string &campaign)
{
    return cliJson({"review", "--project", project, "--set", campaign, "--list", "100000"})["cases"]
        .toArray();
}

} // namespace

class CornerCasesTest : public QObject
{
    Q_OBJECT

private slots:
    void launchPauseResumeReviewAndReopen()
    {
        Reviewer user;
        // Copies, which go before the project is opened again.
        fs::copy(resourceFolder() / "sample/.", user.folder / "inputs");
        user.openAnalysed({"--model", user.folder / "inputs/lenet5.pt", "--train",
                           user.folder / "inputs/train-images-idx3-ubyte.gz", "--test",
                           user.folder / "inputs/test-images-idx3-ubyte.gz"});
        user.window.showPage("corner-cases");
        user.settle();
        const QSignalSpy curves(&user.workspace().jobs(), &JobChannel::shown);
        const auto state = [&] { return user.label("campaignState"); };
        user.openLaunchDialog({{"name", "endless"}, {"iterations", "1000000000"}});
        user.launch();
        WAIT_FOR(state().startsWith("Running") && user.list().rowCount() > 10 && !curves.isEmpty());
        WAIT_FOR(user.find<CurvesTab>().result() && user.find<CurvesTab>().result()->plots.size() == 3);
        WAIT_FOR(user.snapshot().study.setCount() == 3);

        user.click("pauseCampaign");
        QVERIFY(state().startsWith("Paused"));
        const qsizetype shownBefore = curves.size();
        QTest::qWait(1200);
        // The round that was under way may still end, and one more may have been on its way.
        QVERIFY(curves.size() <= shownBefore + 2);
        const int found = user.list().rowCount();
        user.click("pauseCampaign");
        WAIT_FOR(user.list().rowCount() > found && curves.size() > shownBefore + 2);

        user.click("stopCampaign");
        user.settle();
        QVERIFY2(state().startsWith("Stopped"), qPrintable(state()));
        const std::int64_t candidates = user.page().campaign().data()->campaign.candidates;
        user.click("resumeCampaign");
        WAIT_FOR(user.page().campaign().data()->campaign.candidates > candidates);
        user.click("stopCampaign");
        user.settle();
        QCOMPARE(user.list().rowCount(), user.snapshot().study.tables[2]->size());

        user.find<QTabBar>("campaignTabs").setCurrentIndex(0);
        const std::vector listed = user.list().listed();
        for (const Qt::Key key : {Qt::Key_R, Qt::Key_I, Qt::Key_W, Qt::Key_Right, Qt::Key_N})
            user.press(key);
        QTest::keyClicks(QApplication::focusWidget(), "rain or a wrinkle?");
        for (const Qt::Key key : {Qt::Key_Return, Qt::Key_U, Qt::Key_R})
            user.press(key);
        user.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(user.list().currentCase(), listed[5]);
        user.press(Qt::Key_S);
        user.settle();
        QVERIFY(user.page().campaign().data()->shrunk.contains(listed[5]));
        QVERIFY(!user.label("shrunkRecipe").isEmpty());

        user.workspace().close();
        fs::remove_all(user.folder / "inputs");
        user.reopen();
        const std::vector<Judgement> expected{{CaseVerdict::RealFailure, Seen::Singly},
                                              {CaseVerdict::InvalidImage, Seen::Singly},
                                              {CaseVerdict::WrongLabel, Seen::Singly},
                                              {},
                                              {CaseVerdict::Unsure, Seen::Singly, "rain or a wrinkle?"},
                                              {}};
        for (std::size_t index = 0; index < expected.size(); ++index)
            QCOMPARE(user.judgementOf(listed[index]), expected[index]);
        QCOMPARE(user.review({})["seen"]["singly"].toInt(), 4);
        const CampaignCases &data = *user.page().campaign().data();
        const CampaignImages images(data.campaign);
        const int current = user.list().currentCase();
        QCOMPARE(user.picture("casePicture"), toQImage(images.cornerCase(current)));
        QCOMPARE(user.picture("originalPicture"), toQImage(images.original(data.cases[current].original)));
        QVERIFY(user.find<Banner>("errorBanner").isHidden());
        user.press(Qt::Key_Z, Qt::ControlModifier);
        user.settle();
        QCOMPARE(user.review({})["seen"]["singly"].toInt(), 3);
    }

    void aQueuedCampaignFromTheSelectionIsTheCommandLines()
    {
        Reviewer user;
        user.openAnalysed(sampleInputs());
        user.clickBar(6, 1);
        const auto seeds = std::ranges::count_if(user.listed(), [&](int point) {
            return !user.snapshot().study.tables[1]->isMisclassified(point - 12'000);
        });
        user.openLaunchDialog({{"name", "endless"}, {"iterations", "1000000000"}});
        user.launch();
        WAIT_FOR(user.view().statusText().contains("lines"));

        LaunchDialog &dialog =
            user.openLaunchDialog({{"name", "shirts"}, {"iterations", "60"}, {"max-severity", "4"}});
        QVERIFY2(user.label("seedCount").startsWith(QString("%1 seeds").arg(seeds)),
                 qPrintable(user.label("seedCount")));
        WAIT_FOR(!dialog.isPreviewing());
        const QList<ImageStrip::Item> &fog = user.find<ImageStrip>("preview-fog").items();
        QVERIFY(fog.size() == 5 && fog[0].image != fog[3].image && !fog[3].image.isNull() &&
                fog[4].image.isNull());
        QVERIFY(user.find<QCheckBox>("saturate").isHidden());
        for (const TransformationInfo &info : transformations())
            user.find<QCheckBox>(info.name).setChecked(false);
        QVERIFY(!user.find<QPushButton>("run").isEnabled());
        for (const char *name : {"fog", "snow"})
            user.find<QCheckBox>(name).setChecked(true);
        user.click("copyCommand");
        const QString command = QGuiApplication::clipboard()->text();
        user.launch();
        WAIT_FOR(user.find<QPushButton>("waitingCampaigns").text() == "1 waiting");
        user.click("cancelJob");
        user.settle();
        QCOMPARE(user.snapshot().study.setCount(), 4);

        const std::string project = user.folder / "project";
        Words words;
        for (const QString &word : QString(command).replace("shirts", "again").split(' ').mid(1))
            words.push_back(word.toStdString());
        cliJson(words);
        const QJsonArray cases = casesOf(project, "shirts");
        QVERIFY(cases.size() > 10);
        QCOMPARE(cases, casesOf(project, "again"));
        for (const QJsonValue found : cases)
            QVERIFY(found["class"] == "Shirt" && !found["recipe"].toString().contains("rain"));

        user.reopen();
        user.choose("campaign", "shirts (lscd)");
        user.press(Qt::Key_C);
        user.settle();
        QVERIFY(user.view().isVisible());
        QCOMPARE(std::ssize(user.listed()), cases.size());
        VERIFY_CONTAINS(user.view().statusText().toStdString(), fmt::format(", {} lines", cases.size()));
        user.trigger("links");
        QVERIFY(!user.view().statusText().contains("lines"));

        user.find<QAction>("run-replay").trigger();
        user.launch();
        user.settle();
        QVERIFY(user.find<CampaignVerbTab>("replayTab").isVisible() &&
                user.find<CampaignVerbTab>("replayTab").result());
        user.choose("campaign", "again (lscd)");
        QVERIFY(!user.find<CampaignVerbTab>("replayTab").result());
    }

    void aCampaignIsTimedOrderedLengthenedRenamedAndDeleted()
    {
        Reviewer user;
        user.openAnalysed(sampleInputs());
        user.window.showPage("corner-cases");
        LaunchDialog &dialog =
            user.openLaunchDialog({{"name", "day"}, {"scene", "camera"}, {"seconds", "3"}});
        WAIT_FOR(!dialog.isPreviewing());
        VERIFY_CONTAINS(user.label("likelyTime").toStdString(), "about 3 s");
        QVERIFY(user.find<QCheckBox>("shadow").isChecked() && !user.find<QCheckBox>("fog").isChecked());
        user.launch();
        WAIT_FOR(user.page().campaign().data() && user.page().campaign().data()->campaign.isFinished);
        user.settle();
        const QJsonArray telling =
            user.review({"--list", "100000", "--order", "most-telling"})["cases"].toArray();
        QCOMPARE(user.list().rowCount(), telling.size());
        for (int row = 0; row < telling.size(); ++row)
            QCOMPARE(user.list().listed()[row], telling[row]["case"].toInt());
        VERIFY_CONTAINS(user.label("campaignOutlook").toStdString(), "as long again");
        QVERIFY(user.find<QPushButton>("lengthenCampaign").isVisible());

        const auto answer = [&](const QString &action, const std::function<void(QWidget *)> &reply) {
            QTimer::singleShot(0, [&] { reply(QApplication::activeModalWidget()); });
            user.find<QAction>(action).trigger();
            user.settle();
        };
        answer("renameCampaign", [](QWidget *box) {
            qobject_cast<QInputDialog *>(box)->setTextValue("<b>night");
            qobject_cast<QDialog *>(box)->accept();
        });
        QCOMPARE(user.snapshot().study.sets.back().name, "<b>night");
        user.review({"--case", "0", "--judge", "real"});
        QString question;
        for (const QMessageBox::ButtonRole role : {QMessageBox::RejectRole, QMessageBox::DestructiveRole}) {
            QCOMPARE(user.snapshot().study.setCount(), 3);
            answer("deleteCampaign", [&](QWidget *widget) {
                auto *box = qobject_cast<QMessageBox *>(widget);
                question = box->text();
                for (QAbstractButton *button : box->buttons()) {
                    if (box->buttonRole(button) == role)
                        button->click();
                }
            });
        }
        VERIFY_CONTAINS(question.toStdString(), "1 verdict");
        QCOMPARE(user.snapshot().study.setCount(), 2);
        QVERIFY(!user.page().campaign().data());
    }

    void validityReachesItsTabAndTheCases()
    {
        Reviewer user;
        user.openAnalysed(sampleInputs());
        cliJson({"fuzz", "--project", user.folder / "project", "--iterations", "40"});
        user.reopen();
        VERIFY_CONTAINS(user.label("caseFacts").toStdString(), "not checked");
        user.find<QAction>("run-validate").trigger();
        user.find<AnalysisDialog>().findChild<ParameterForm *>()->setArguments(
            {{"epochs", "1"}, {"side", "8"}, {"rate", "0.2"}});
        user.launch();
        user.settle();
        const ResultPointer result = user.find<CampaignVerbTab>("validateTab").result();
        QVERIFY(result && result->imageSets.size() >= 2 && !result->tables.empty());
        user.find<QTabBar>("campaignTabs").setCurrentIndex(0);
        user.choose("groupCasesBy", "Validity");
        user.press(Qt::Key_G);
        const int valid = user.review({"--validity", "valid"})["count"].toInt();
        QCOMPARE(user.label("listedCases"), QString("Validity: Valid (%1)").arg(valid));
        VERIFY_CONTAINS(user.label("caseFacts").toStdString(), "Valid.");
    }

    void groupsFiltersAndPicks()
    {
        Reviewer user;
        user.openMadeUp(120);
        QCOMPARE(user.label("listedCases"), "All cases (120)");
        QVERIFY(!user.find<QAction>("newCampaign").isEnabled());
        user.press(Qt::Key_G);
        QCOMPARE(user.label("listedCases"), "cat → dog (20)");
        const int single = user.list().currentCase();
        user.press(Qt::Key_W);
        user.press(Qt::Key_R, Qt::ShiftModifier);
        QCOMPARE(user.label("listedCases"), "cat → <b>&owl (20)");
        QCOMPARE(user.judgementOf(single).verdict, CaseVerdict::WrongLabel);
        QCOMPARE(user.label("reviewProgress"), "1 seen singly, 19 judged with a group, 100 not seen");

        for (int step = 0; step < 2; ++step)
            user.press(Qt::Key_Right, Qt::ShiftModifier);
        user.press(Qt::Key_I, Qt::ShiftModifier);
        QCOMPARE(user.list().currentRow(), 3);
        user.settle();
        QCOMPARE(user.review({"--verdict", "invalid", "--seen", "group"})["count"].toInt(), 3);
        for (int step = 0; step < 2; ++step)
            user.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(user.label("listedCases"), "cat → dog (20)");
        QCOMPARE(user.label("reviewProgress"), "1 seen singly, 0 judged with a group, 119 not seen");

        // A verdict does not pull a case from under the reviewer, even where the filter no longer holds.
        user.trigger("clearCaseFilter");
        auto &seen = user.find<QMenu>("filter-seen");
        emit seen.aboutToShow();
        seen.actions().front()->trigger();
        user.press(Qt::Key_U);
        QCOMPARE(user.label("listedCases"), "Not seen (119)");
        user.choose("groupCasesBy", "Transformation");
        QCOMPARE(user.label("listedCases"), "Not seen (118)");
        auto &groups = user.find<QListView>("caseGroups");
        QTest::mouseClick(groups.viewport(), Qt::LeftButton, {},
                          groups.visualRect(groups.model()->index(3, 0)).center());
        user.settle();
        QCOMPARE(user.list().rowCount(),
                 user.review({"--seen", "not-seen", "--transformation", "rain"})["count"].toInt());

        user.review({"--transformation", "rain", "--judge", "real"});
        WAIT_FOR(user.label("caseVerdict") == "Real failure, judged with a group");
        user.find<QTabBar>("campaignTabs").setCurrentIndex(1);
        QVERIFY(!user.find<QAction>("judge-real").isEnabled());
    }

    void theAuditIsTheCommandLines()
    {
        Reviewer user;
        user.openMadeUp(120);
        user.click("drawAudit");
        user.find<QSpinBox>("auditSize").setValue(29);
        user.find<QSpinBox>("auditSeed").setValue(7);
        user.find<QDialog>("auditDialog").accept();
        user.activate();
        const std::vector sample = user.list().listed();
        QVERIFY(!user.find<QAction>("judgeListed-real").isEnabled());
        user.press(Qt::Key_1);
        for (int step = 0; step < 28; ++step)
            user.press(Qt::Key_2);
        // Newcombe's interval for 1 of 29.
        QCOMPARE(user.label("auditShare"), "3.4% are real failures\n95% interval: 0.6% to 17.2%");
        user.settle();
        const QJsonValue audit = user.review({"--audit", "29", "--seed", "7"})["audit"];
        QCOMPARE(audit["judged"].toInt(), 29);
        QCOMPARE(audit["sample"][0].toInt(), sample.front());
    }

    void aLongGalleryPaintsOneScreenfulAndOutlastsLostPictures()
    {
        Reviewer user;
        user.openMadeUp(6000);
        auto &gallery = user.find<CaseGallery>();
        const int before = gallery.cellsPainted();
        gallery.viewport()->repaint();
        QVERIFY(gallery.cellsPainted() - before > 20 && gallery.cellsPainted() - before < 100);
        user.press(Qt::Key_End);
        user.settle();
        QVERIFY(gallery.viewport()->rect().contains(gallery.cellRect(5999)));

        fs::remove(user.page().campaign().data()->campaign.casesFile());
        user.reopen();
        QCOMPARE(user.list().rowCount(), 6000);
        VERIFY_CONTAINS(user.label("caseFacts").toStdString(), "cases.pack");
    }
};

LATENTLENS_TEST(CornerCasesTest)
#include "CornerCasesTest.moc"
