#include "tests/core/backends/torch/Answers.h"

#include "core/base/Files.h"
#include "core/base/Installation.h"
#include "core/model/Backends.h"

#include <thread>

using namespace latentlens;
using namespace latentlens::test;

namespace {

constexpr ImageShape usual{3, 12, 10};

std::filesystem::path script(const std::string &name)
{
    return fixturePath("torch-scripts/" + name);
}

std::string refusalOf(const std::string &name, const RunRequest &request = {usual})
{
    return errorOf([&] { openOnCpu(script(name))->createRunner(request); });
}

std::string namesOf(const std::vector<LayerInfo> &layers, bool onlyNeurons = false)
{
    std::string names;
    for (const LayerInfo &layer : layers) {
        if (layer.holdsNeurons || !onlyNeurons)
            names += layer.name + " ";
    }
    return names;
}

} // namespace

class TorchScriptTest : public QObject
{
    Q_OBJECT

private slots:
    void matchesPyTorch_data()
    {
        addFileRows({"traced.pt",
                     "scripted.pt",
                     "frozen.pt",
                     "inverted.pt",
                     "resizing.pt",
                     "tokens-traced.pt",
                     "tokens-scripted.pt",
                     "cuda.pt",
                     "tuple.pt",
                     "list.pt",
                     "dict.pt",
                     "named.pt",
                     "one-by-one.pt",
                     "squeezed.pt",
                     "batch-1.pt",
                     "batch-4.pt",
                     "batch-8.pt",
                     "channels-last.pt",
                     "channels-last-untold.pt",
                     "flat.pt",
                     "half.pt",
                     "bfloat16.pt",
                     "double.pt",
                     "training-scripted.pt",
                     "branching.pt",
                     "collecting.pt"});
    }

    void matchesPyTorch()
    {
        QFETCH(std::string, file);
        const Answers answers(script(file));
        QCOMPARE(answers.differences(), "");
        QCOMPARE(answers.model->createRunner({answers.shape})->info().batchSize == 1,
                 file == "batch-1.pt" || file == "branching.pt");
        for (const char *code :
             {"not-optimised", "training-mode", "training-statistics", "output-is-probabilities"})
            QCOMPARE(findingOf(answers.runnerFindings(), code), "no finding");
    }

    void readsTheLogitsBehindProbabilities_data()
    {
        addFileRows({"softmax.pt", "log-softmax.pt", "log-of-softmax.pt", "softmax-by-hand.pt", "sigmoid.pt",
                     "softmax-in-tuple.pt"});
    }

    void readsTheLogitsBehindProbabilities()
    {
        QFETCH(std::string, file);
        const Answers answers(script(file));
        QCOMPARE(answers.differences(), "");
        VERIFY_CONTAINS(findingOf(answers.runnerFindings(), "logits-behind-softmax"), "logits that feed it");
    }

    void repairsTrainingMode_data() { addFileRows({"training.pt", "dropout.pt"}); }

    void repairsTrainingMode()
    {
        QFETCH(std::string, file);
        const Answers answers(script(file));
        QCOMPARE(answers.differences(), "");
        const char *code = file == "dropout.pt" ? "training-mode" : "training-statistics";
        VERIFY_CONTAINS(findingOf(answers.runnerFindings(), code), "in training mode");
    }

    void refusesAnswersThatDependOnChanceOrTheBatch()
    {
        VERIFY_CONTAINS(refusalOf("stochastic-depth.pt"), "draws random numbers (bernoulli)");
        VERIFY_CONTAINS(refusalOf("counting.pt"), "when it runs twice");
        VERIFY_CONTAINS(refusalOf("batch-statistics.pt"), "depends on the other images of its batch");
    }

    void keepsTheMemoryLayoutThatAModelReads() { QCOMPARE(Answers(script("strided.pt")).differences(), ""); }

    void describesItself()
    {
        const ModelInfo info = openOnCpu(script("traced.pt"))->info();
        QCOMPARE(info.format, "TorchScript");
        QCOMPARE(info.device, "CPU");
        VERIFY_CONTAINS(info.runtime, "LibTorch 2.");
        QCOMPARE(info.metadata, R"({"classes": ["a", "b", "c", "d"]})");
        QVERIFY(info.input == usual);
        QVERIFY(openOnCpu(script("channels-last.pt"))->info().input == usual);
        QVERIFY(openOnCpu(script("scripted.pt"))->info().input == ImageShape(3, 0, 0));
        QVERIFY(openOnCpu(script("channels-last-untold.pt"))->info().input == ImageShape(3, 0, 0));
        QVERIFY(openOnCpu(script("grey.pt"))->info().input == ImageShape(1, 0, 0));
    }

    void listsLayersByTheirNames()
    {
        for (const char *file : {"traced.pt", "scripted.pt"}) {
            const std::vector<LayerInfo> layers = openOnCpu(script(file))->layers({usual});
            VERIFY_CONTAINS(
                namesOf(layers),
                "stem.0 stem.1 stem.2 stem.3 stem blocks.0.conv1 blocks.0.bn1 blocks.0.relu "
                "blocks.0.conv2 blocks.0.bn2 blocks.0.add blocks.0.relu_1 blocks.0 blocks.1.conv1");
            VERIFY_CONTAINS(namesOf(layers), "blocks.1 pool view ");
            QCOMPARE(namesOf(layers, true),
                     "stem.1 stem.3 blocks.0.relu blocks.0.relu_1 blocks.1.relu blocks.1.relu_1 fc ");
            QCOMPARE(layers[0].kind, "conv2d");
            QCOMPARE(layers[0].shape, (std::vector<std::int64_t>{5, 10, 8}));
            QCOMPARE(layers[0].dimensions, 5);
            QCOMPARE(layers.back().name, logitsLayer);
            QCOMPARE(layers.back().dimensions, 4);
        }
        VERIFY_CONTAINS(refusalOf("traced.pt", {usual, "", {"fc9"}}), "no layer named 'fc9'");
    }

    void letsTheUserChooseTheOutput()
    {
        using Names = std::vector<std::string>;
        QCOMPARE(openOnCpu(script("tuple.pt"))->info().outputs, (Names{"0", "1"}));
        QCOMPARE(openOnCpu(script("list.pt"))->info().outputs, (Names{"0", "1"}));
        QCOMPARE(openOnCpu(script("named.pt"))->info().outputs, (Names{"aux_logits", "logits"}));
        const auto model = openOnCpu(script("dict.pt"));
        QCOMPARE(model->info().outputs, (Names{"embedding", "scores"}));
        VERIFY_CONTAINS(findingOf(model->createRunner({usual})->info().findings, "several-outputs"),
                        "'scores' is taken");
        QCOMPARE(model->createRunner({usual, "embedding"})->info().classCount, 32);
        VERIFY_CONTAINS(refusalOf("dict.pt", {usual, "other"}), "one of these: 'embedding', 'scores'");
    }

    void runsFromManyThreadsAndOutlivesItsModel()
    {
        Answers answers(script("collecting.pt"));
        const auto runner = answers.model->createRunner({answers.shape, "", {}, 4});
        answers.model.reset();
        QCOMPARE(runner->info().parallelBatches, 4);
        const std::vector<float> untouched = answers.images;
        const auto alone = runAll(*runner, answers.images, answers.shape);
        std::atomic<int> different = 0;
        std::vector<std::jthread> threads(4);
        for (std::jthread &thread : threads) {
            thread = std::jthread([&] {
                for (int turn = 0; turn < 20; ++turn)
                    different += runAll(*runner, answers.images, answers.shape) != alone;
            });
        }
        threads.clear();
        QCOMPARE(different.load(), 0);
        QVERIFY(answers.images == untouched);
    }

    void takesMoreImagesThanABatch()
    {
        const Answers answers(script("traced.pt"));
        const auto runner = answers.model->createRunner({answers.shape});
        std::vector<float> images;
        std::vector<float> logits;
        for (int count = 0; count <= 2 * runner->info().batchSize; count += 5) {
            images.append_range(answers.images);
            logits.append_range(answers.logits);
        }
        VERIFY_NEAR(largestError(runAll(*runner, images, answers.shape)[0], logits), 0, 2e-5);
    }

    void saysWhyImagesDoNotFit()
    {
        const std::string message = refusalOf("traced.pt", {{1, 12, 10}});
        VERIFY_CONTAINS(message, "traced.pt: The model does not fit images of 1 x 12 x 10");
        VERIFY_CONTAINS(message, "made for 3 x 12 x 10");
        QVERIFY(!message.contains('\n'));
        VERIFY_CONTAINS(refusalOf("grey.pt", {{1, 9, 9}}), "--size");
        VERIFY_CONTAINS(refusalOf("scripted.pt", {{3, 100'000, 8}}), "from 1 to 8192");
        VERIFY_CONTAINS(refusalOf("segmenter.pt"), "2 x 8 x 8 x 6 values, not one row of class scores");
        VERIFY_CONTAINS(refusalOf("two-inputs.pt"), "takes just a batch of images");
        VERIFY_CONTAINS(refusalOf("endless.pt"), "steps");
    }

    void namesWhatIsNewerThanTheRuntime()
    {
        const std::string runtime = openOnCpu(script("traced.pt"))->info().runtime;
        VERIFY_CONTAINS(refusalOf("new-format.pt"),
                        "format version 99, but " + runtime + " reads up to version 10");
        VERIFY_CONTAINS(refusalOf("new-operator.pt"), "aten::future_relu, which comes from a newer PyTorch");
        VERIFY_CONTAINS(refusalOf("new-operator.pt"), runtime);
        VERIFY_CONTAINS(refusalOf("new-argument.pt"), "aten::leaky_relu, which comes from a newer PyTorch");
        VERIFY_CONTAINS(refusalOf("extension.pt"), "vision::special, which comes from an extension");
    }

    void givesTheCommandThatConvertsAnExportedProgram()
    {
        const std::string message = refusalOf("it's.pt2");
        VERIFY_CONTAINS(message, (resourceFolder() / "scripts/export_model.py").string());
        VERIFY_CONTAINS(message, R"(/it'\''s.pt2' --out model.onnx)");
    }

    void refusesCutOffAndEmptyFiles()
    {
        const ScratchFolder folder;
        const std::string whole = readFile(script("traced.pt"));
        const auto refusal = [&](std::size_t length) {
            writeFile(folder / "cut.pt", whole.substr(0, length));
            return errorOf([&] {
                backendFor(ModelFormat::TorchScript)
                    .open(folder / "cut.pt", ModelFormat::TorchScript, {}, {});
            });
        };
        VERIFY_CONTAINS(refusal(0), "cut.pt: The file is empty.");
        for (const std::size_t length : {std::size_t(4), whole.size() / 2, whole.size() - 30})
            VERIFY_CONTAINS(refusal(length), "cut.pt: The file is cut off or damaged");
    }
};

LATENTLENS_TEST(TorchScriptTest)
#include "TorchScriptTest.moc"
