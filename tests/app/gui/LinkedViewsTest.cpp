#include "core/base/Files.h"
#include "tests/app/driver/Driver.h"
#include "widgets/charts/HeatMap.h"
#include "widgets/charts/Histogram.h"
#include "widgets/common/Gallery.h"
#include "widgets/common/ImageStrip.h"
#include "widgets/pages/latent/Exports.h"
#include "widgets/pages/latent/Inspector.h"

#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QScrollBar>
#include <QTabBar>
#include <QTableView>

using namespace latentlens;
using namespace latentlens::test;

/// On the sample, which is opened once.
class LinkedViewsTest : public QObject
{
    Q_OBJECT

private slots:
    void initTestCase() { m_user.emplace().openAnalysed(sampleInputs()); }
    void cleanupTestCase() { m_user.reset(); }

    void cleanup()
    {
        m_user->trigger("clearSelection");
        m_user->trigger("clearFilter");
        m_user->showTab("Bars");
    }

    void aLassoUnderAFilterSelectsOnlyWhatIsShown()
    {
        Driver &user = *m_user;
        user.toggleItem("sets", 0);
        user.toggleItem("classes", 6);
        const QRect area = user.view().rect().adjusted(200, 60, -200, -60);
        user.enclose("lasso", area);
        const auto inside = [&](const QRect &rectangle) {
            std::set<int> points;
            for (int point = 12'000; point < 16'000; ++point) {
                if (user.labelOf(point) != 6 &&
                    QRectF(rectangle.topLeft(), rectangle.bottomRight())
                        .contains(user.view().screenPosition(point).value_or(QPointF())))
                    points.insert(point);
            }
            return points;
        };
        std::set<int> expected = inside(area);
        QVERIFY(expected.size() > 500);
        QCOMPARE(std::set(user.listed().begin(), user.listed().end()), expected);
        QCOMPARE(user.find<QLabel>("listHeading").text(),
                 "Selected: " + QLocale(QLocale::English).toString(qlonglong(expected.size())));

        const QRect half = area.adjusted(0, 0, -area.width() / 2, 0);
        user.enclose("box", half, Qt::ControlModifier);
        QCOMPARE(user.listed().size(), expected.size() - inside(half).size());
        user.enclose("box", half, Qt::ShiftModifier);
        user.trigger("clearFilter");
        QCOMPARE(user.listed().size(), expected.size());
    }

    void aThumbnailOpensItsOwnImageUnderAFilter()
    {
        Driver &user = *m_user;
        user.toggleItem("sets", 0);
        user.trigger("filter");
        QCOMPARE(std::ssize(user.listed()), parseJson(readFile(input("sample.json")))["errors"].toInt());
        auto &gallery = *user.find<QWidget>("latent").findChild<Gallery *>();
        QTest::mouseClick(gallery.viewport(), Qt::LeftButton, {}, gallery.cellRect(3).center());
        user.settle();
        const int row = user.listed()[3] - 12'000;
        QCOMPARE(user.find<QLabel>("inspectedSample").text(), QString("test: %1").arg(row));

        exportList(user.workspace(), ExportFormat::Folders, user.folder / "errors");
        user.settle();
        const QString name =
            QString::fromStdString(user.snapshot().study.className(user.labelOf(user.listed()[3])))
                .replace('/', '_');
        const QImage exported(
            QString("%1/%2/test_%3.png").arg((user.folder / "errors").c_str(), name).arg(row));
        QCOMPARE(user.workspace().list().index(3, 0).data(SampleList::ThumbnailRole).value<QImage>(),
                 exported.convertToFormat(QImage::Format_RGB32));
    }

    void taggingRedrawsOneCellAndCanBeUndone()
    {
        Driver &user = *m_user;
        auto &gallery = *user.find<QWidget>("latent").findChild<Gallery *>();
        QCOMPARE(user.listed().size(), 16'000U);
        user.triggerAndAnswer("chooseTag", "<i>odd</i>");
        const int point = user.listed()[9'000];
        user.workspace().selection().setCurrent(point);
        user.settle();
        const int position = gallery.verticalScrollBar()->value();
        const int painted = gallery.cellsPainted();
        QTest::keyClick(&gallery, Qt::Key_T);
        user.settle();
        QCOMPARE(user.workspace().marks().tagsOf(point), QStringList{"<i>odd</i>"});
        QCOMPARE(gallery.cellsPainted() - painted, 1);
        QVERIFY(position > 0 && gallery.verticalScrollBar()->value() == position);

        const auto stored = [&] {
            return cliJson({"tag", "--project", user.folder / "project"})["tags"].toObject().size();
        };
        QCOMPARE(stored(), 1);
        user.trigger("undo");
        QCOMPARE(stored(), 0);
        user.trigger("redo");
        QCOMPARE(stored(), 1);
    }

    void aSavedSelectionComesBackAfterReopening()
    {
        Driver &user = *m_user;
        user.clickBar(2, 1);
        const std::vector saved = user.listed();
        user.triggerAndAnswer("saveSelection", "pullovers");
        user.workspace().open(user.folder / "project");
        user.settle();
        auto &marks = user.find<QListWidget>("marks");
        QTest::mouseClick(marks.viewport(), Qt::LeftButton, {},
                          marks.visualItemRect(marks.item(marks.count() - 1)).center());
        QCOMPARE(user.listed(), saved);
    }

    void eachFigureSelectsItsImages()
    {
        Driver &user = *m_user;
        const QJsonValue test = cliJson(
            {"analyze", "--project", user.folder / "project", "--metrics", "diagnosis"})["sets"]["test"];
        user.clickBar(6, 1);
        const QJsonValue shirts = test["per_class"][6];
        QCOMPARE(user.find<QLabel>("problemSentence").text(), shirts["diagnosis"]["sentence"].toString());
        QTest::mouseClick(&user.find<QPushButton>("nextStep"), Qt::LeftButton);
        QCOMPARE(std::ssize(user.listed()), std::lround(400 * (1 - shirts["accuracy"].toDouble())));

        user.showTab("Distances");
        auto &histogram = user.find<Histogram>();
        QTest::mousePress(&histogram, Qt::LeftButton, {}, histogram.binRect(0).center());
        QTest::mouseMove(&histogram, histogram.rect().bottomRight());
        QTest::mouseRelease(&histogram, Qt::LeftButton, {}, histogram.rect().bottomRight());
        QCOMPARE(user.listed().size(), 400U);

        user.showTab("Confusion");
        auto &confusion = user.find<HeatMap>("confusion");
        QTRY_VERIFY_WITH_TIMEOUT(!confusion.cellRect(0, 0).isEmpty(), patience);
        QTest::mouseClick(&confusion, Qt::LeftButton, {}, confusion.cellRect(0, 0).center().toPoint());
        QCOMPARE(std::ssize(user.listed()), test["confusion"][0]["count"].toInt());
    }

    void aScoreIsComputedWhenItIsChosenAndThenSorts()
    {
        Driver &user = *m_user;
        user.choose("colourBy", "Colour: DSA");
        user.choose("sortBy", "Sort: DSA");
        const std::vector surprises = user.snapshot().pointNumbers("dsa");
        const QJsonValue expected = cliJson(
            {"analyze", "--project", user.folder / "project", "--metrics", "dsa"})["sets"]["test"]["dsa"];
        QCOMPARE(double(surprises[user.listed().front()]), expected["max"].toDouble());
        QVERIFY(std::isnan(surprises[user.listed().back()]));

        user.find<QTabBar>("sampleTabs").setCurrentIndex(1);
        QHeaderView *header = user.find<QTableView>("sampleTable").horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(SampleList::LabelColumn) + 20, 8});
        user.settle();
        QCOMPARE(user.workspace().list().index(0, SampleList::LabelColumn).data(), "Ankle boot");
        user.find<QTabBar>("sampleTabs").setCurrentIndex(0);
    }

    void theInspectorShowsNeighboursAndSaliency()
    {
        Driver &user = *m_user;
        user.workspace().selection().setCurrent(12'000);
        user.trigger("saliency");
        const QJsonValue expected = cliJson({"explain", "--project", user.folder / "project", "--sample", "0",
                                             "--saliency", user.folder / "map.png"});
        auto &inspector = user.find<Inspector>();
        QCOMPARE(inspector.saliency(),
                 QImage((user.folder / "map.png").c_str()).convertToFormat(QImage::Format_RGB32));
        QTest::mouseClick(inspector.findChild<ImageStrip *>(), Qt::LeftButton, {}, {10, 30});
        QCOMPARE(user.find<QLabel>("inspectedSample").text(),
                 "train: " + expected["nearest_own"][0]["sample"].toString());
        user.trigger("saliency");
    }

    void isolatingAndProjectingKeepTheSelection()
    {
        Driver &user = *m_user;
        user.clickBar(6, 1);
        user.trigger("isolate");
        QCOMPARE(user.view().pointsDrawn(), 1'600);
        user.choose("projection", "Boundary");
        VERIFY_CONTAINS(user.view().statusText().toStdString(), "Boundary between Shirt and");
        QCOMPARE(user.listed().size(), 400U);
        user.clickBar(1, 1);
        QCOMPARE(user.workspace().selection().filter().onlyClass, "Trouser");
        user.toggleItem("sets", 1);
        QTest::mouseClick(&user.find<QPushButton>("nextStep"), Qt::LeftButton);
        QVERIFY(user.find<QLabel>("listHeading").text().endsWith("more hidden"));
    }

    void aCancelledUmapLeavesTheOldPicture()
    {
        Driver &user = *m_user;
        user.choose("projection", "LDA");
        user.workspace().setLayout({LayoutRequest::Method::Umap});
        user.workspace().busyChannel()->cancel();
        user.settle();
        QCOMPARE(user.workspace().wantedLayout().method, LayoutRequest::Method::Lda);
        QVERIFY(user.view().statusText().startsWith("LDA"));
    }

    void viewsAndChartsAreSavedAsPictures()
    {
        for (const QString action : {"saveView", "saveChart"}) {
            const QString file = QString::fromStdString(m_user->folder / "") + action + ".png";
            m_user->triggerAndAnswer(action, file);
            QVERIFY(QImage(file).width() > 600);
        }
    }

private:
    std::optional<Driver> m_user;
};

LATENTLENS_TEST(LinkedViewsTest)
#include "LinkedViewsTest.moc"
