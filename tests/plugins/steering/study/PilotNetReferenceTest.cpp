#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/data/RegressionSet.h"
#include "core/extraction/Pipeline.h"
#include "core/model/OpenModel.h"
#include "core/model/Readings.h"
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
            // As forward hooks find on the same frames.
            for (const auto &[step, covered] : {std::pair(3, 395), {9, 261}, {14, 76}})
                VERIFY_NEAR(result["sweep"][step]["covered"].toInt(), covered, 1);
            QVERIFY(result["saturated"].toBool());
            const auto rows =
                QJsonDocument::fromJson(QByteArray::fromStdString(readFile(folder / "rows.json")));
            double difference = 0;
            for (const QJsonValue row : rows.array())
                difference += std::abs(row["untouched_prediction"].toDouble() -
                                       published.at(row["frame"].toString().toStdString())) /
                              99;
            // PyTorch on these files differs from that table by 0.01 too, and by over 0.2 without the swap.
            VERIFY_NEAR(difference, 0, 0.015);
        }
    }

    void bothRuntimesGiveTheCheckValues()
    {
        const ImageShape shape{3, 66, 200};
        std::vector<float> inputs(shape.values());
        for (int value = 0; value < shape.values(); ++value)
            inputs.push_back(
                float((7 * (value / (66 * 200)) + 3 * (value / 200 % 66) + value % 200) % 256) / 127.5F - 1);
        for (const char *file : {"pilotnet.pt", "pilotnet.onnx"}) {
            const OpenedModel opened =
                openModel(referencePath("driving/pilotnet-sim") / file, {DeviceChoice::Kind::Cpu});
            Batch batch;
            infer(*opened.model->createRunner({.input = shape, .layers = {returnedOutput}}), inputs, 2,
                  batch);
            VERIFY_NEAR(batch.layers[0](0), 0.032049, 5e-6);
            VERIFY_NEAR(batch.layers[0](1), -0.029995, 5e-6);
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
