#include "core/model/Training.h"
#include "tests/core/backends/onnx/OnnxSupport.h"

using namespace latentlens;
using namespace latentlens::test;

/// Both runtimes must find the same scores in the same network.
class ClassScoresTest : public QObject
{
    Q_OBJECT

    static Values expected(const std::string &name)
    {
        static const QJsonObject all = readJson(fixturePath("scores/expected.json"));
        return toValues(all[name.substr(0, name.find('.')).c_str()]);
    }

    static OpenedModel open(const std::string &file)
    {
        return openModel(fixturePath("scores/" + file), {DeviceChoice::Kind::Cpu});
    }

    static void addRows(std::initializer_list<const char *> names, bool hasLogits, bool isVariant)
    {
        for (const char *name : names) {
            for (const char *format : {"onnx", "pt"})
                QTest::addRow("%s.%s", name, format) << hasLogits << isVariant;
        }
    }

private slots:
    void givesPyTorchsScores_data()
    {
        QTest::addColumn<bool>("hasLogits");
        QTest::addColumn<bool>("isVariant");
        addRows({"softmax", "percentages", "cast", "by-hand", "sliced-logits", "positive", "gated",
                 "attention", "dense-after-sigmoid", "reference-class"},
                true, false);
        addRows({"slice", "gather", "split", "reshaped-slice", "renormalised-slice", "log-softmax-slice",
                 "sigmoid-slice", "divided", "shifted-softmax", "with-epsilon", "log-softmax-by-hand",
                 "sigmoid-by-hand"},
                true, true);
        QTest::newRow("quantised-softmax.onnx") << true << true;
        QTest::newRow("quantised-sigmoid.onnx") << true << true;
        addRows({"mean", "stacked-slice", "mean-of-sigmoids", "log-of-mean", "prior", "merged", "squares",
                 "underflow", "one-share"},
                false, true);
    }

    void givesPyTorchsScores()
    {
        QFETCH(bool, hasLogits);
        QFETCH(bool, isVariant);
        const std::string file = QTest::currentDataTag();
        const auto model = open(file).model;
        const auto runner = model->createRunner({.input = fixtureShape, .layers = {"hidden", logitsLayer}});
        const std::vector<Values> results = runAll(*runner, expected("images"));
        QCOMPARE(runner->info().hasLogits, hasLogits);
        VERIFY_NEAR(largestDifference(results[0], expected(file)), 0, 1e-4);
        VERIFY_NEAR(largestDifference(results[1], expected("hidden")), 0, 1e-5);
        QCOMPARE(results[2], results[0]);
        QCOMPARE(!runner->info().variant.empty(), isVariant);
        QCOMPARE(model->layers({fixtureShape}).back().dimensions, runner->info().classCount);
        QVERIFY(!codesOf(runner->info().findings).contains("not-optimised"));
    }

    void asksWhichOfTwoHeads()
    {
        for (const char *file :
             {"two-heads.pt", "two-heads.onnx", "two-heads-one-softmax.pt", "two-heads-one-softmax.onnx"}) {
            const auto model = open(file).model;
            const std::string message = errorOf([&] { model->createRunner({fixtureShape}); });
            VERIFY_CONTAINS(message, "Several outputs could hold the class scores");
            VERIFY_CONTAINS(message, "--output NAME");
            const std::vector<std::string> &outputs = model->info().outputs;
            QCOMPARE(outputs.size(), 2);
            for (const auto &[output, head] : {std::pair{outputs[0], "aux"}, {outputs[1], "main"}}) {
                const auto runner = model->createRunner({fixtureShape, output});
                VERIFY_NEAR(largestDifference(runAll(*runner, expected("images"))[0], expected(head)), 0,
                            1e-5);
            }
        }
    }

    void neverTrainsOneOfTwoHeads()
    {
        const Retraining plan = planRetraining(open("two-heads.pt"), fixtureShape, 5);
        QVERIFY(!plan.network);
        VERIFY_CONTAINS(plan.remedy, "returns the logits alone");
    }

    void tellsAnEmbeddingFromAHead()
    {
        const auto runner = open("embedding.pt").model->createRunner({fixtureShape});
        VERIFY_NEAR(largestDifference(runAll(*runner, expected("images"))[0], expected("main")), 0, 1e-5);
        QCOMPARE(runner->info().variant, "");
    }
};

LATENTLENS_TEST(ClassScoresTest)
#include "ClassScoresTest.moc"
