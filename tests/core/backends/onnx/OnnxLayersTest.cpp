#include "core/base/Text.h"
#include "tests/core/backends/onnx/OnnxSupport.h"

using namespace latentlens;
using namespace latentlens::test;

class OnnxLayersTest : public QObject
{
    Q_OBJECT

    static std::string namesOf(const std::string &model, bool neuronsOnly = false)
    {
        std::vector<std::string> names;
        for (const LayerInfo &layer : openFixture(model).model->layers({fixtureShape})) {
            if (layer.holdsNeurons || !neuronsOnly)
                names.push_back(layer.name);
        }
        return join(names, " ");
    }

private slots:
    void matchesForwardHooks_data()
    {
        QTest::addColumn<QString>("prefix");
        for (const char *name : {"plain", "unfolded", "dynamo", "batch-1", "batch-4", "half", "training-17"})
            QTest::newRow(name) << "";
        QTest::newRow("channels-last") << "net.";
        QTest::newRow("hidden-batch-1") << "net.";
    }

    void matchesForwardHooks()
    {
        QFETCH(QString, prefix);
        const std::string name = QTest::currentDataTag();
        const std::vector<std::string> modules = {
            "hidden",   "stem",   "layer1.0.relu", "layer1.0.conv2", "layer1.0.relu_1",
            "layer1.0", "layer1", "mix",           "silu",           "blocks.0.0",
            "blocks.0", "fc",     "logits"};
        RunRequest request{fixtureShape};
        for (const std::string &module : modules)
            request.layers.push_back(module == logitsLayer ? module : prefix.toStdString() + module);
        const auto results = runAll(*openFixture(name).model->createRunner(request), fromPyTorch("images"));
        for (std::size_t index = 0; index < modules.size(); ++index)
            QVERIFY2(largestDifference(results[index + 1], fromPyTorch(modules[index])) <
                         (name == "half" ? 3e-2 : 2e-5),
                     modules[index].c_str());
    }

    void listsModulesAndOperationsInOrder()
    {
        QCOMPARE(
            namesOf("unfolded"),
            "stem relu layer1.0.conv1 layer1.0.bn1 layer1.0.relu layer1.0.conv2 layer1.0.add layer1.0.relu_1 "
            "layer1.0 layer1 mix silu blocks.0.0 blocks.0.1 blocks.0 flatten hidden tanh fc logits");
    }

    void givesShapesAndDimensions()
    {
        const std::vector<LayerInfo> layers = openFixture("plain").model->layers({fixtureShape});
        const auto describe = [&](const char *name) {
            const LayerInfo &layer = *std::ranges::find(layers, name, &LayerInfo::name);
            return std::tuple(layer.kind, layer.shape, layer.dimensions);
        };
        using Description = std::tuple<std::string, std::vector<std::int64_t>, int>;
        QCOMPARE(describe("stem"), Description("Conv", {4, 6, 8}, 4));
        QCOMPARE(describe("mix"), Description("Add", {6, 8, 9}, 9));
        QCOMPARE(describe("blocks.0.0"), Description("Add", {48, 3}, 3));
        QCOMPARE(describe("flatten"), Description("Flatten", {144}, 144));
        QCOMPARE(describe("logits"), Description("Gemm", {5}, 5));
    }

    void doesNotPassOffAFoldedNormAsItsConvolution()
    {
        for (const char *name : {"plain", "dynamo"}) {
            const OpenedModel opened = openFixture(name);
            const auto runner =
                opened.model->createRunner({.input = fixtureShape, .layers = {"layer1.0.conv1+norm"}});
            VERIFY_NEAR(
                largestDifference(runAll(*runner, fromPyTorch("images"))[1], fromPyTorch("layer1.0.bn1")), 0,
                2e-5);
            VERIFY_CONTAINS(errorOf([&] {
                                opened.model->createRunner(
                                    {.input = fixtureShape, .layers = {"layer1.0.conv1"}});
                            }),
                            "no layer called \"layer1.0.conv1\"");
        }
    }

    void countsEachLayersNeuronsOnceAfterItsActivation()
    {
        for (const char *name : {"plain", "unfolded", "dynamo"})
            QCOMPARE(namesOf(name, true), "relu layer1.0.relu layer1.0.relu_1 silu blocks.0.1 tanh fc");
    }

    void namesAGraphWithoutScopesByItsWeights()
    {
        VERIFY_CONTAINS(namesOf("nameless"), "stem relu conv relu_1 layer1.0.conv2 add relu_2");
        QCOMPARE(split(namesOf("nameless", true), ' ').size(), 7);
    }

    void endsAtTheLogits() { QVERIFY(namesOf("softmax").ends_with(" net.fc net logits")); }
};

LATENTLENS_TEST(OnnxLayersTest)
#include "OnnxLayersTest.moc"
