#include "core/base/Files.h"
#include "tests/app/driver/Driver.h"

#include <fmt/format.h>

#include <QLabel>

using namespace latentlens;
using namespace latentlens::test;

class ColumnsTest : public QObject
{
    Q_OBJECT

private slots:
    void aTablesColumnColoursFiltersGroupsAndSorts()
    {
        Driver user;
        // The model gets every colour right, so the two wrong labels make the errors.
        std::string table = "file,label,shelf\n";
        for (const std::string colour : {"blue", "green", "red"}) {
            for (int copy = 0; copy < 4; ++copy)
                table +=
                    fmt::format("{},{},{}\n", input(fmt::format("colours/{}/{}.jpg", colour, copy)),
                                colour == "red" && copy < 2 ? "blue" : colour, copy < 2 ? "<top>" : "low");
        }
        writeFile(user.folder / "shelves.csv", table);
        user.openAnalysed({"--model", input("rgb.pt"), "--preset", "none", "--train", input("colours"),
                           "--test", user.folder / "shelves.csv"});

        const QImage byClass = user.view().picture();
        user.choose("colourBy", "Colour: shelf");
        QVERIFY(user.view().picture() != byClass);

        user.choose("groupBy", "By shelf");
        const StudyGroups &shelves = *user.snapshot().groups("shelf");
        QCOMPARE(shelves.groups.values, (std::vector<std::string>{"<top>", "low", "(none)"}));
        QCOMPARE(shelves.sets[1][0].accuracy, 4.0 / 6);
        user.clickBar(0, 1);
        QCOMPARE(user.listed().size(), 6U);
        QCOMPARE(user.find<QLabel>("inspectedMetadata").text(), "shelf: <top>");

        user.workspace().selection().clear();
        user.toggleItem("groups", 2);
        QCOMPARE(user.listed().size(), 12U);
        user.choose("sortBy", "Sort: shelf");
        QCOMPARE(user.snapshot().column("shelf")->text(user.listed().back()), "low");
    }

    void theCloudShowsEitherSpace()
    {
        Driver user;
        user.openAnalysed(sampleInputs());
        QCOMPARE(user.workspace().layout()->spaceDimensions, 10);
        user.choose("space", "Features");
        QCOMPARE(user.workspace().layout()->spaceDimensions, 84);
        const QJsonValue typed =
            cliJson({"layout", "--project", user.folder / "project", "--space", "features"});
        VERIFY_NEAR(user.workspace().layout()->centroids(3, 0),
                    typed["centroids"][3]["position"][0].toDouble(), 1e-5);
    }
};

LATENTLENS_TEST(ColumnsTest)
#include "ColumnsTest.moc"
