#include "core/base/Files.h"
#include "core/model/Training.h"
#include "tests/core/training/Support.h"

using namespace latentlens;
using namespace latentlens::test;

class OwnNetworkTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    static Retraining plan(const std::string &file)
    {
        return planRetraining(openModel(file), {1, 28, 28}, 10);
    }

    Arguments again(const std::string &model) const
    {
        return {{"model", model},
                {"train", fixture("train.npz")},
                {"test", fixture("test.npz")},
                {"epochs", "2"},
                {"batch-size", "32"},
                {"learning-rate", "0.005"},
                {"out", m_folder / "again.pt"},
                {"force", "true"}};
    }

private slots:
    void takesABuiltInNetworkOnlyIfItComputesTheSame()
    {
        QCOMPARE(plan(fixture("lenet.pt")).network.value().architecture, "lenet5");
        QCOMPARE(plan(fixture("lenet.pth")).network.value().architecture, "lenet5");
        QCOMPARE(plan(fixture("lenet-max.pt")).network.value().architecture, "");
    }

    void saysWhyAGraphCannotBeTrained()
    {
        for (const char *name : {"traced-evaluation.pt", "traced-dropout.pt"}) {
            const Retraining traced = plan(fixture(name));
            QVERIFY(!traced.network);
            VERIFY_CONTAINS(traced.obstacle, "traced in evaluation mode");
            VERIFY_CONTAINS(traced.remedy, "torch.jit.script");
        }
        VERIFY_CONTAINS(plan(fixture("frozen.pt")).obstacle, "frozen");
        VERIFY_CONTAINS(plan(fixture("small.onnx")).obstacle, "ONNX");
        VERIFY_CONTAINS(refusalOf("train", again(fixture("traced-evaluation.pt"))),
                        "traced in evaluation mode");
        VERIFY_CONTAINS(refusalOf("train", again(fixture("scripted.pt")) + Arguments{{"dropout", "0.5"}}),
                        "cannot be changed");
    }

    void trainsItsOwnGraph()
    {
        for (const char *name : {"scripted.pt", "traced-training.pt", "softmax.pt"}) {
            const QJsonValue result =
                runVerb("train", again(fixture(name)) + Arguments{{"validation", fixture("test.npz")}});
            QCOMPARE(result["recipe"]["architecture"], "");
            const std::string bytes = readFile(m_folder / "again.pt");
            QVERIFY(!bytes.contains("debug_pkl") && !bytes.contains(fixture("")));
            QVERIFY2(result["test"]["accuracy"].toDouble() > 0.65, name);
            // The saved file, run as any model is, agrees with the validation: both are in evaluation mode.
            QCOMPARE(result["test"]["accuracy"], result["epochs"][1]["validation_accuracy"]);
        }
    }

    void learnsAlikeOnSeveralThreads()
    {
        const auto firstLoss = [&](const Arguments &more) {
            return runVerb("train", again(fixture("lenet-max.pt")) + Arguments{{"batch-size", "400"}} +
                                        more)["epochs"][0]["loss"]
                .toDouble();
        };
        const double alone = firstLoss({});
        VERIFY_NEAR(firstLoss({{"all-threads", "true"}, {"threads", "2"}}), alone, 1e-3);
        QVERIFY(firstLoss({{"threads", "2"}}) == alone);
    }

    void startsAnewUnlessToldToKeepTheWeights()
    {
        const std::string trained = m_folder / "trained.pt";
        for (const char *name : {"lenet.pt", "lenet-max.pt"}) {
            const QJsonValue first = runVerb("train", again(fixture(name)) + Arguments{{"out", trained}});
            const Arguments still = again(trained) + Arguments{{"no-step", "true"}};
            QCOMPARE(runVerb("train", still + Arguments{{"keep-weights", "true"}})["test"], first["test"]);
            QVERIFY(runVerb("train", still)["test"]["accuracy"].toDouble(1) < 0.25);
        }
        VERIFY_CONTAINS(refusalOf("train", again(trained) + Arguments{{"out", trained}}), "not overwritten");
    }

    void remembersHowItWasTrained()
    {
        const std::string file = m_folder / "varied.pt";
        runVerb("train", {{"train", fixture("tiny.npz")},
                          {"out", file},
                          {"epochs", "1"},
                          {"batch-size", "7"},
                          {"width", "fc1=20"},
                          {"activation", "tanh"}});
        const Retraining found = plan(file);
        QCOMPARE(found.settings.value().batchSize, 7);
        QVERIFY(found.network.value().changes ==
                (NetworkChanges{NetworkChanges::Activation::Tanh, {{"fc1", 20}}}));
    }
};

LATENTLENS_TEST(OwnNetworkTest)
#include "OwnNetworkTest.moc"
