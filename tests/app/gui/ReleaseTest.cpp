#include "core/base/Files.h"
#include "tests/app/driver/Driver.h"
#include "widgets/common/Banner.h"
#include "widgets/common/ParameterForm.h"
#include "widgets/pages/AnalysisPage.h"
#include "widgets/pages/release/GateDialog.h"

#include <QPlainTextEdit>
#include <QPushButton>
#include <QTextBlock>

using namespace latentlens;
using namespace latentlens::test;

namespace {

ResultPointer resultOf(Driver &driver)
{
    driver.settle();
    return static_cast<AnalysisPage *>(driver.find<QTabWidget>("releaseTabs").currentWidget())->result();
}

QString roleOfFigures(Driver &driver)
{
    const QWidget *tab = driver.find<QTabWidget>("releaseTabs").currentWidget();
    return tab->findChild<QWidget *>("resultFigures")->property("role").toString();
}

void fillAndRun(Driver &driver, const Arguments &arguments)
{
    auto &dialog = driver.find<AnalysisDialog>();
    dialog.findChild<ParameterForm *>()->setArguments(arguments);
    dialog.findChild<QPushButton *>("run")->click();
    driver.settle();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

} // namespace

class ReleaseTest : public QObject
{
    Q_OBJECT

private slots:
    void theWindowComparesGatesAndReports()
    {
        Driver driver;
        driver.openAnalysed(sampleInputs());
        const std::filesystem::path project = driver.workspace().folder();
        const std::string earlier = driver.folder / "earlier";
        cliJson(Words{"analyze", "--project", earlier, "--mean", "0.4"} + sampleInputs());

        driver.trigger("run-compare");
        QCOMPARE(driver.find<AnalysisDialog>().arguments().text("before"), project.string());
        fillAndRun(driver, {{"before", earlier}});
        QCOMPARE(parseJson(resultOf(driver)->json), cliJson({"compare", earlier, project}));
        QCOMPARE(roleOfFigures(driver), "panel");

        driver.trigger("run-check");
        auto &editor = driver.find<QPlainTextEdit>("rulesEditor");
        QTRY_VERIFY_WITH_TIMEOUT(editor.toPlainText().contains("[sets.test.classes.Shirt]"), patience);
        editor.setPlainText("[sets.test]\n");
        editor.moveCursor(QTextCursor::End);
        QTest::keyClicks(&editor, "min-acuracy = 0.99");
        QVERIFY(driver.find<Banner>("rulesProblem").text().contains("Did you mean \"min-accuracy\"?"));
        QVERIFY(!driver.find<GateDialog>().findChild<QPushButton *>("run")->isEnabled());
        QCOMPARE(editor.extraSelections().size(), 1);
        QCOMPARE(editor.extraSelections().first().cursor.block().text(), "min-acuracy = 0.99");
        editor.setPlainText("[sets.test]\nmin-accuracy = 0.99\n");
        QVERIFY(editor.extraSelections().isEmpty());
        fillAndRun(driver, {});
        QVERIFY(resultOf(driver)->ruleFailed);
        QCOMPARE(roleOfFigures(driver), "banner-error");
        const ProcessResult printed = cli({"check", project / "rules.toml", "--project", project, "--json"});
        QCOMPARE(printed.status, 1);
        QCOMPARE(parseJson(resultOf(driver)->json), parseJson(printed.out));

        driver.trigger("writeReport");
        fillAndRun(driver, {});
        VERIFY_CONTAINS(readFile(project / "report.html"), "Failed: 1 of 1 check");
    }
};

LATENTLENS_TEST(ReleaseTest)
#include "ReleaseTest.moc"
