#include "core/base/Installation.h"
#include "tests/core/backends/onnx/OnnxSupport.h"

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

/// Also the place where both back ends run in one process.
class ExportTest : public QObject
{
    Q_OBJECT

    const QJsonObject &results()
    {
        static const QJsonObject all = readJson(fixturePath("exports/results.json"));
        return all;
    }

    static OpenedModel open(const std::string &name) { return openModel(fixturePath("exports/" + name)); }

    static void verifyNoPaths(const fs::path &file)
    {
        const std::string bytes = readFile(file);
        for (const char *sign : {"site-packages", "nets.py\"", "fixtures/exports", "resources/s"})
            QVERIFY2(!bytes.contains(sign), sign);
    }

private slots:
    void givesPythonsAnswers_data()
    {
        QTest::addColumn<QString>("network");
        QTest::addColumn<QStringList>("layers");
        for (const char *name : {"own.onnx", "own.pt", "older.onnx", "program.onnx", "lightning.pt"})
            QTest::newRow(name) << "own" << QStringList{"conv", "norm"};
        QTest::newRow("program.pt") << "own" << QStringList{};
        for (const char *name : {"torchvision.onnx", "torchvision.pt"})
            QTest::newRow(name) << "torchvision" << QStringList{"features.3"};
    }

    void givesPythonsAnswers()
    {
        QFETCH(QString, network);
        QFETCH(QStringList, layers);
        const std::string name = QTest::currentDataTag();
        const std::string printed = results()[name.c_str()].toString().toStdString();
        VERIFY_CONTAINS(printed, "status 0");
        QCOMPARE(printed.contains("older exporter"), name == "older.onnx");
        const OpenedModel opened = open(name);
        RunRequest request{opened.preprocessing->shape};
        for (const QString &layer : layers)
            request.layers.push_back(layer.toStdString());
        const QJsonObject expected = results()[network].toObject();
        const auto answers =
            runAll(*opened.model->createRunner(request), toValues(expected["images"]), request.input);
        layers.prepend("logits");
        for (qsizetype index = 0; index < layers.size(); ++index)
            VERIFY_NEAR(largestDifference(answers[index], toValues(expected[layers[index]])), 0, 1e-4);
        verifyNoPaths(opened.file);
        QVERIFY(!readFile(opened.file).contains("debug_pkl"));
    }

    void storesNamesAndPreprocessing()
    {
        for (const char *name : {"own.onnx", "own.pt", "program.onnx"}) {
            const OpenedModel opened = open(name);
            QCOMPARE(opened.classNames, (std::vector<std::string>{"crane (0)", "Kätzchen", "crane (2)"}));
            QCOMPARE(codesOf(opened.findings), "class-names-repeated");
            QCOMPARE(opened.preprocessingSource, "the model's metadata");
            QCOMPARE(*opened.preprocessing,
                     (Preprocessing{.shorterSide = 12,
                                    .interpolation = Preprocessing::Interpolation::Bicubic,
                                    .shape = {3, 8, 10},
                                    .mean = {0.1, 0.2, 0.3},
                                    .deviation = {0.5}}));
        }
        // torchvision's 256 and 224, scaled to the size that was asked for.
        QCOMPARE(*open("torchvision.onnx").preprocessing,
                 (Preprocessing{.shorterSide = 64,
                                .shape = {3, 56, 56},
                                .mean = {0.485, 0.456, 0.406},
                                .deviation = {0.229, 0.224, 0.225}}));
    }

    void namesLayersAlikeInBothRuntimes()
    {
        const auto neurons = [](const char *name) {
            std::vector<std::pair<std::string, int>> result;
            for (const LayerInfo &layer : open(name).model->layers({{3, 56, 56}})) {
                if (layer.holdsNeurons)
                    result.emplace_back(layer.name, layer.dimensions);
            }
            return result;
        };
        const auto inOnnx = neurons("torchvision.onnx");
        QCOMPARE(inOnnx.size(), 26);
        QCOMPARE(inOnnx, neurons("torchvision.pt"));
    }

    void explainsMistakes_data()
    {
        QTest::addColumn<QString>("message");
        QTest::newRow("no size") << "Give --size";
        QTest::newRow("too small") << "does not run on images of 3 x 2 x 2";
        QTest::newRow("too few names") << "2 class names, but the model scores 3";
        QTest::newRow("two means") << "one a channel (3)";
        QTest::newRow("other weights") << "squeezenet.pth: The weights are for another network";
        QTest::newRow("larger network") << "larger.ckpt: The weights are for another network";
        QTest::newRow("other configuration") << "Give timm:resnetblur18 as the SOURCE";
        QTest::newRow("pickled code") << "would run code";
        QTest::newRow("weights alone") << "Weights go after --weights";
        QTest::newRow("not a module") << "must return a torch.nn.Module";
        QTest::newRow("no such callable") << "has no attribute 'Other'";
        QTest::newRow("no such file") << "other.py: There is no such file";
        QTest::newRow("no such network") << "Unknown model resnet19";
        QTest::newRow("training program") << "as in training mode";
        QTest::newRow("other format") << "must end in .onnx or .pt";
        QTest::newRow("over its weights") << "would overwrite the weights";
    }

    void explainsMistakes()
    {
        QFETCH(QString, message);
        const std::string printed = results()[QTest::currentDataTag()].toString().toStdString();
        VERIFY_CONTAINS(printed, "status 2");
        VERIFY_CONTAINS(printed, message.toStdString());
        QVERIFY(!fs::exists(fixturePath("exports/refused.pt")));
    }

    void checksTheStoredOutputs()
    {
        VERIFY_CONTAINS(errorOf([] { open("retrained.onnx"); }), "differ from those that Python gave");
        VERIFY_CONTAINS(codesOf(open("rounded.onnx").findings), "check-outputs-differ");
    }

    void refusesMetadataThatItCannotFollow()
    {
        VERIFY_CONTAINS(errorOf([] { open("newer.onnx"); }),
                        "version 2, and this LatentLens reads up to version 1");
        VERIFY_CONTAINS(errorOf([] { open("unknown-setting.onnx"); }), "the setting \"gamma\"");
        VERIFY_CONTAINS(errorOf([] { open("too-many-names.onnx"); }),
                        "names 4 classes, but the model scores 3");
    }

    void shipsATrainedSample()
    {
        QVERIFY(fs::exists(resourceFolder() / "scripts/export_model.py"));
        const OpenedModel opened = openModel(resourceFolder() / "sample/lenet5.pt");
        QCOMPARE(opened.classNames.at(9), "Ankle boot");
        QCOMPARE(codesOf(opened.findings), "");
        verifyNoPaths(opened.file);

        const QJsonObject sample = results()["sample"].toObject();
        Values counts(10, 1200);
        counts.resize(20, 400);
        QCOMPARE(toValues(sample["counts"]), counts);
        const ImageShape shape = opened.preprocessing->shape;
        const Values logits =
            runAll(*opened.model->createRunner({shape}), toValues(sample["images"]), shape)[0];
        int right = 0;
        for (auto row = logits.begin(); const float label : toValues(sample["labels"])) {
            right += std::max_element(row, row + 10) - row == int(label);
            row += 10;
        }
        QCOMPARE_GE(right, 165);
    }
};

LATENTLENS_TEST(ExportTest)
#include "ExportTest.moc"
