#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/data/RegressionSet.h"
#include "tests/app/Cli.h"

using namespace latentlens;
using namespace latentlens::test;

class PilotNetReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void thePublishedModelGivesTheKnownValues()
    {
        std::map<std::string, double> published;
        for (const std::string &line :
             split(readFile(referencePath("driving/pilotnet-sim/reference_predictions.csv")), '\n')) {
            if (const std::vector<std::string> cells = split(trimmed(line), ','); cells.size() == 2)
                published[cells[0]] = parseNumber(cells[1]).value_or(NAN);
        }
        for (const char *model : {"pilotnet.pt", "pilotnet.onnx"}) {
            const ScratchFolder folder;
            const QJsonValue result =
                cliJson({"steering", "--model", referencePath("driving/pilotnet-sim") / model, "--data",
                         referencePath("driving/udacity-sim"), "--preset", "signed", "--crop", "0,60,0,25",
                         "--size", "200x66", "--colour", "yuv", "--swap-red-blue", "--transformations",
                         "flip", "--rows", folder / "rows.json"});
            QCOMPARE(result["frames"].toInt(), 99);
            QCOMPARE(result["neurons"].toInt(), 396);
            QCOMPARE(result["unit"].toString(), "normalised");
            for (const auto &[step, covered] : {std::pair(3, 395), {9, 267}, {14, 72}})
                VERIFY_NEAR(result["sweep"][step]["covered"].toInt(), covered, 2);
            QVERIFY(result["saturated"].toBool());
            const auto rows =
                QJsonDocument::fromJson(QByteArray::fromStdString(readFile(folder / "rows.json")));
            // Those values come from a resize without Pillow's antialiasing.
            for (const QJsonValue row : rows.array())
                VERIFY_NEAR(row["untouched_prediction"].toDouble(),
                            published.at(row["frame"].toString().toStdString()), 0.01);
        }
    }

    void theChallengeTablesAreRead()
    {
        for (const char *path : {"driving/udacity-ch2", "driving/udacity-ch2/CH2_final_evaluation.csv"}) {
            const RegressionSet set = openRegressionSet(referencePath(path));
            QCOMPARE(set.images->size(), 562);
            QCOMPARE(set.targets[1], -0.0410089294776);
            QVERIFY(set.likelyUnit == AngleUnit::Radians);
        }
    }
};

LATENTLENS_TEST(PilotNetReferenceTest)
#include "PilotNetReferenceTest.moc"
