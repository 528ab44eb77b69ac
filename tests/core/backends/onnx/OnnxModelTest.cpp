#include "core/base/Hash.h"
#include "core/base/Random.h"
#include "core/model/ShrinkingBatch.h"
#include "tests/core/backends/onnx/OnnxSupport.h"

#include <QRegularExpression>

#include <thread>

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

class OnnxModelTest : public QObject
{
    Q_OBJECT

    static std::unique_ptr<Runner> runnerOf(const std::string &name,
                                            const RunRequest &request = {fixtureShape})
    {
        return openFixture(name).model->createRunner(request);
    }

    static double errorInLogits(Runner &runner)
    {
        return largestDifference(runAll(runner, fromPyTorch("images")).front(), fromPyTorch("logits"));
    }

private slots:
    void givesPyTorchsLogits_data()
    {
        QTest::addColumn<QString>("findings");
        for (const char *name :
             {"plain", "unfolded", "dynamo", "nameless", "unsorted", "weights-as-inputs", "ir3",
              "map-of-scores", "batch-1", "batch-4", "hidden-batch-1", "squeezed", "channels-last",
              "open-channels-last", "open-size", "half", "flat", "side/model"})
            QTest::newRow(name) << "";
        for (const char *name :
             {"softmax", "log-softmax", "log-of-softmax", "softmax-by-hand", "sigmoid", "percentages"})
            QTest::newRow(name) << "logits-behind-softmax";
        QTest::newRow("several") << "several-outputs logits-behind-softmax";
        QTest::newRow("bytes") << "byte-input";
        QTest::newRow("training-13") << "training-statistics";
        QTest::newRow("training-17") << "training-statistics";
    }

    void givesPyTorchsLogits()
    {
        QFETCH(QString, findings);
        const std::string name = QTest::currentDataTag();
        const OpenedModel opened = openFixture(name);
        const auto runner = opened.model->createRunner({fixtureShape});
        QCOMPARE(runner->info().classCount, 5);
        VERIFY_NEAR(errorInLogits(*runner), 0, name == "half" ? 2e-2 : 2e-5);
        QCOMPARE(codesOf(opened.findings) + codesOf(runner->info().findings), findings.toStdString());
        QCOMPARE(opened.model->layers({fixtureShape}).back().dimensions, 5);
    }

    void describesItself()
    {
        const OpenedModel opened = openFixture("several");
        const ModelInfo &info = opened.model->info();
        QCOMPARE(info.format, "ONNX");
        VERIFY_CONTAINS(info.runtime, "ONNX Runtime 1.");
        QCOMPARE(info.device, "CPU");
        QCOMPARE(info.outputs, (std::vector<std::string>{"features", "map", "label", "shares", "scores"}));
        QCOMPARE(opened.hash, hashFile(opened.file));
        QCOMPARE(info.input, fixtureShape);
        QCOMPARE(openFixture("channels-last").model->info().input, fixtureShape);
        QCOMPARE(openFixture("open-size").model->info().input, (ImageShape{3, 0, 0}));
    }

    void takesTheOutputThatIsNamed()
    {
        const auto features = runnerOf("several", {fixtureShape, "features"});
        VERIFY_NEAR(largestDifference(runAll(*features, fromPyTorch("images"))[0], fromPyTorch("features")),
                    0, 2e-5);
        VERIFY_NEAR(errorInLogits(*runnerOf("two-heads", {fixtureShape, "kind"})), 0, 2e-5);
        VERIFY_CONTAINS(errorOf([] { runnerOf("several", {fixtureShape, "other"}); }),
                        "Choose one of: features, map");
        VERIFY_CONTAINS(errorOf([] { runnerOf("several", {fixtureShape, "label"}); }),
                        "no floating-point scores");
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("pattern");
        QTest::newRow("two-heads") << "could hold the class scores: colour, kind.*--output";
        QTest::newRow("top-three") << "Several outputs could hold the class scores";
        QTest::newRow("segmenter") << R"(output \(1 x 4 x 6 x 8\) is not a table of batch by classes)";
        QTest::newRow("noisy") << R"(different answers for the same image.*eval\(\))";
        QTest::newRow("batch-statistics") << "depends on the rest of its batch";
        QTest::newRow("batch-statistics-4") << "depends on the rest of its batch";
        QTest::newRow("new-operator")
            << R"(operator Hypertanh \(operator set 13\), which ONNX Runtime 1\.\d+)";
        QTest::newRow("custom-operator") << R"(operator example.ops:Warp .*ONNX Runtime 1\.\d+)";
        QTest::newRow("new-opset")
            << R"(operator set 99 of ai.onnx, and ONNX Runtime [\d.]+ has them up to \d+\.)";
        QTest::newRow("new-format") << R"(version 88, and ONNX Runtime [\d.]+ reads up to version \d+\.)";
        QTest::newRow("overwritten-bias") << "two layers the one bias .images_bias.*optimize=False";
        QTest::newRow("two-inputs") << R"(takes 2 inputs \(images, offset\))";
        QTest::newRow("side/escaping") << "outside its own folder";
    }

    void refuses()
    {
        QFETCH(QString, pattern);
        const std::string name = QTest::currentDataTag();
        const std::string message = errorOf([&] { runnerOf(name); });
        VERIFY_CONTAINS(message, name + ".onnx: ");
        QVERIFY2(QString::fromStdString(message).contains(QRegularExpression(pattern)), message.c_str());
    }

    void refusesImagesThatDoNotFit()
    {
        VERIFY_CONTAINS(errorOf([] { runnerOf("channels-last", {{1, 28, 28}}); }),
                        "images of 1 x 28 x 28 (channels x height x width): it takes 3 x 8 x 10.");
        VERIFY_CONTAINS(errorOf([] { runnerOf("flat", {{1, 28, 28}}); }), "rows of 240 values");
        for (const ImageShape shape : {ImageShape{3, 32, 32}, ImageShape{3, 2, 2}}) {
            const std::string message = errorOf([&] { runnerOf("open-size", {shape}); });
            VERIFY_CONTAINS(message, "does not fit images of 3 x ");
            QVERIFY2(!message.contains("::") && !message.contains(".cc:") && !message.contains(".h:"),
                     message.c_str());
        }
    }

    void refusesNormalisedPixelsForAModelOfBytes()
    {
        VERIFY_CONTAINS(errorOf([] { runAll(*runnerOf("bytes"), Values(240, -0.4F)); }),
                        "no scale, mean or deviation");
    }

    void refusesAFileCutOffAnywhere()
    {
        const ScratchFolder folder;
        const std::string whole = readFile(fixturePath("onnx/plain.onnx"));
        // The last four bytes are the operator set, so one cut leaves a well-formed message.
        for (const std::size_t length :
             {40UL, 1000UL, whole.size() / 2, whole.size() - 5, whole.size() - 4, whole.size() - 1}) {
            writeFile(folder / "cut.onnx", whole.substr(0, length));
            VERIFY_CONTAINS(errorOf([&] { openModel(folder / "cut.onnx"); }),
                            "cut.onnx: This ONNX file is cut off");
        }
    }

    void answersDamageWithAnErrorOrAResult()
    {
        const ScratchFolder folder;
        const std::string whole = readFile(fixturePath("onnx/plain.onnx"));
        int refused = 0;
        for (int trial = 0; trial < 60; ++trial) {
            std::string damaged = whole;
            RandomStream random(7, trial);
            damaged[random.below(3000)] = char(random.below(256));
            writeFile(folder / "damaged.onnx", damaged);
            const std::string message =
                errorOf([&] { openModel(folder / "damaged.onnx").model->layers({fixtureShape}); });
            refused += message != "no error";
            QVERIFY2(message == "no error" ||
                         (message.contains("damaged.onnx: ") && !message.contains(".cc:")),
                     message.c_str());
        }
        QVERIFY(refused > 10);
    }

    void followsItsSideFile()
    {
        const ScratchFolder folder;
        const auto open = [&] { return openModel(folder / "model.onnx"); };
        fs::copy(fixturePath("onnx/side/model.onnx"), folder.path());
        VERIFY_CONTAINS(errorOf(open), "second file, weights.data, which is missing");

        // As in a Hugging Face cache, the side file is a link to another folder.
        fs::create_symlink(fixturePath("onnx/side/weights.data"), folder / "weights.data");
        const OpenedModel linked = open();
        QCOMPARE(linked.model->info().sideFiles, std::vector{folder / "weights.data"});
        VERIFY_NEAR(errorInLogits(*linked.model->createRunner({fixtureShape})), 0, 2e-5);

        std::string weights = readFile(folder / "weights.data");
        weights[0] ^= 1;
        writeFile(folder / "weights.data", weights);
        QVERIFY(open().hash != linked.hash);
        writeFile(folder / "weights.data", weights.substr(0, weights.size() - 1));
        VERIFY_CONTAINS(errorOf(open), "weights.data, is cut off");
    }

    void givesTheSameBitsOnManyThreads()
    {
        const auto runner = runnerOf("plain", {.input = fixtureShape, .layers = {"stem"}, .threads = 4});
        QCOMPARE(runner->info().parallelBatches, 4);
        Values images;
        for (int copy = 0; copy < 30; ++copy)
            images.append_range(fromPyTorch("images"));
        const std::vector<Values> alone = runAll(*runner, images);
        VERIFY_NEAR(largestDifference({alone[0].end() - 35, alone[0].end()}, fromPyTorch("logits")), 0, 2e-5);
        std::atomic<int> same = 0;
        std::vector<std::jthread> threads(4);
        for (std::jthread &thread : threads)
            thread = std::jthread([&] {
                for (int call = 0; call < 5; ++call)
                    same += runAll(*runner, images) == alone;
            });
        threads.clear();
        QCOMPARE(same.load(), 20);
    }

    void refusesAGpuThatIsNotThere()
    {
        const std::string message =
            errorOf([] { openModel(fixturePath("onnx/plain.onnx"), parseDevice("cuda:99")); });
        VERIFY_CONTAINS(message, "CUDA was asked for");
        VERIFY_CONTAINS(message, "--device cpu");
    }

    void halvesTheBatchWhenMemoryRunsOut()
    {
        std::vector<std::pair<int, int>> done;
        int room = 5;
        const auto body = [&](int first, int count) {
            if (count > room)
                throw Error(Error::Kind::Limit, {}, "Full.", {});
            done.emplace_back(first, count);
        };
        ShrinkingBatch batches({1, 16}, isLimitError);
        batches.forEach(18, body);
        QCOMPARE(done, (std::vector<std::pair<int, int>>{{0, 4}, {4, 4}, {8, 4}, {12, 4}, {16, 2}}));
        room = 0;
        QCOMPARE(errorOf([&] { batches.forEach(3, body); }), "Full.");
    }
};

LATENTLENS_TEST(OnnxModelTest)
#include "OnnxModelTest.moc"
