#include "core/base/Files.h"
#include "core/model/ExampleSets.h"
#include "core/model/Learner.h"
#include "core/model/Schedule.h"
#include "core/verbs/Verbs.h"
#include "tests/core/training/Support.h"

#include <thread>

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

class TrainTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    Arguments small(const std::string &out) const
    {
        return {{"train", fixture("train.npz")},
                {"test", fixture("test.npz")},
                {"out", m_folder / out},
                {"force", "true"},
                {"epochs", "4"},
                {"batch-size", "32"},
                {"learning-rate", "0.005"}};
    }

    static Words wordsOf(const std::map<std::string, std::string> &flags)
    {
        Words words{"train"};
        for (const auto &[name, value] : flags)
            words.push_back(("--" + name).append("=").append(value));
        return words;
    }

    static std::vector<EpochFigures> withLosses(const std::vector<double> &losses)
    {
        std::vector<EpochFigures> epochs;
        epochs.reserve(losses.size());
        for (const double loss : losses)
            epochs.push_back({.validationLoss = loss});
        return epochs;
    }

    static Examples ramps(ImageShape shape, int count, int classes)
    {
        Examples examples{shape, std::vector<float>(count * shape.values())};
        for (std::size_t index = 0; index < examples.images.size(); ++index)
            examples.images[index] = float(index * 37 % 129) / 64 - 1;
        for (int row = 0; row < count; ++row)
            examples.labels.push_back(row % classes);
        return examples;
    }

private slots:
    void stepsAsPyTorchDoes()
    {
        using Flags = std::map<std::string, std::string>;
        const Flags sgd{{"optimiser", "sgd"}, {"learning-rate", "0.2"}};
        const auto withSgd = [&](Flags flags) {
            flags.insert(sgd.begin(), sgd.end());
            return flags;
        };
        const std::map<std::string, Flags> cases{
            {"adam", {{"scheduler", "none"}, {"weight-decay", "0.01"}}},
            {"adamw", {{"optimiser", "adamw"}, {"weight-decay", "0.5"}}},
            {"adagrad", {{"optimiser", "adagrad"}}},
            {"uncleared", withSgd({{"no-zero-grad", "true"}})},
            {"tanh", withSgd({{"activation", "tanh"}, {"width", "conv1=7"}, {"no-bias", "conv1"}})},
            {"sigmoid", withSgd({{"activation", "sigmoid"}, {"width", "fc1=35"}})},
            {"logsigmoid",
             withSgd({{"activation", "logsigmoid"}, {"width", "conv2=11"}, {"no-bias", "fc3"}})},
            {"avx2", withSgd({{"activation", "tanh"}})},
            {"default", withSgd({{"activation", "logsigmoid"}})}};
        Words script{sourcePath("tests/core/training/replay_steps.py"), fixture("tiny.npz"), m_folder.path()};
        for (auto [name, flags] : cases) {
            flags.insert({{"train", fixture("tiny.npz")},
                          {"epochs", "3"},
                          {"validation-share", "0"},
                          {"out", m_folder / (name + ".pt")}});
            runVerb("train", Arguments(flags) +
                                 Arguments{{"no-step", "true"}, {"out", m_folder / (name + "-start.pt")}});
            // These two take the narrower kernels, and LibTorch's autograd.
            if (name == "avx2" || name == "default")
                QCOMPARE(runProcess("/usr/bin/env",
                                    Words{"ATEN_CPU_CAPABILITY=" + name, programFolder() / "latentlens"} +
                                        wordsOf(flags))
                             .status,
                         0);
            else
                runVerb("train", Arguments(flags));
            script.push_back(name);
        }
        const ProcessResult replayed = runProcess(pythonProgram(), script);
        QVERIFY2(replayed.status == 0, replayed.err.c_str());
        for (const auto &[name, flags] : cases)
            QVERIFY2(parseJson(replayed.out)[name.c_str()].toDouble(1) < 0.01, replayed.out.c_str());
    }

    void writesAModelThatAnalyzeScoresAlike()
    {
        struct Watcher : Context
        {
            std::vector<std::size_t> lengths;
            void show(const Result &result) override
            {
                lengths.push_back(result.plots.at(1).series.at(1).y.size());
            }
        } watcher;
        const Arguments arguments =
            small("new/model.pt") + Arguments{{"classes", sourcePath("resources/sample/classes.txt")}};
        const QJsonValue trained = parseJson(findAnalysis("train").run(arguments, watcher).json);
        QCOMPARE(watcher.lengths, (std::vector<std::size_t>{1, 2, 3, 4}));
        QCOMPARE(trained["parameters"], 44426);
        VERIFY_NEAR(trained["validation_count"].toInt(), 300, 3);
        QCOMPARE(trained["training_count"].toInt() + trained["validation_count"].toInt(), 1500);
        QVERIFY(trained["test"]["accuracy"].toDouble() > 0.65);
        VERIFY_NEAR(trained["preprocessing"]["mean"][0].toDouble(), 0.286, 0.01);

        const QJsonValue analysed = runVerb("analyze", {{"model", m_folder / "new/model.pt"},
                                                        {"train", fixture("train.npz")},
                                                        {"test", fixture("test.npz")},
                                                        {"layer", "fc2.relu"}});
        QCOMPARE(analysed["sets"]["test"]["accuracy"], trained["test"]["accuracy"]);
        QCOMPARE(analysed["sets"]["test"]["per_class"][9]["class"], "Ankle boot");
    }

    void resumesToTheSameBytes_data()
    {
        QTest::addColumn<QString>("flag");
        QTest::addColumn<QString>("value");
        QTest::newRow("lanes") << "arch" << "lenet5";
        QTest::newRow("autograd") << "model" << QString::fromStdString(fixture("scripted.pt"));
    }

    void resumesToTheSameBytes()
    {
        QFETCH(QString, flag);
        QFETCH(QString, value);
        struct Stopper : Context
        {
            int epochs = 0;
            void show(const Result & /*result*/) override { ++epochs; }
            void checkpoint() override
            {
                if (epochs == 2)
                    throw Error::cancelled();
            }
        };
        struct Counter : Context
        {
            int &epochs;
            Counter(int &count)
                : epochs(count)
            {
            }
            void show(const Result & /*result*/) override { ++epochs; }
        };
        Arguments extra{{flag.toStdString(), value.toStdString()},
                        {"size", "28"},
                        {"patience", "3"},
                        {"scheduler", "plateau"}};
        if (flag == "arch")
            extra.set("dropout", "0.25");
        runVerb("train", small("whole.pt") + extra + Arguments{{"threads", "1"}});
        const fs::path checkpoint = m_folder / "parts.pt.checkpoint";
        const auto epochsRunAfter = [&](const std::function<void()> &change, const Arguments &other = {}) {
            fs::remove(m_folder / "parts.pt");
            errorOf([&] { runVerb("train", small("parts.pt") + extra, Stopper()); });
            if (fs::exists(m_folder / "parts.pt"))
                return -1;
            change();
            int epochs = 0;
            runVerb("train", small("parts.pt") + extra + other, Counter(epochs));
            return epochs;
        };
        QCOMPARE(epochsRunAfter([] {}), 2);
        QVERIFY(readFile(m_folder / "whole.pt") == readFile(m_folder / "parts.pt"));
        QVERIFY(!fs::exists(checkpoint));
        QCOMPARE(epochsRunAfter([&] { fs::resize_file(checkpoint, 5000); }), 4);
        QCOMPARE(epochsRunAfter([] {}, {{"seed", "1"}}), 4);
        QVERIFY(readFile(m_folder / "whole.pt") != readFile(m_folder / "parts.pt"));
    }

    void stopsEarlyAndKeepsTheBestEpoch()
    {
        const QJsonValue result =
            runVerb("train", small("early.pt") + Arguments{{"train", fixture("tiny.npz")},
                                                           {"validation", fixture("test.npz")},
                                                           {"epochs", "200"},
                                                           {"patience", "4"},
                                                           {"scheduler", "none"}});
        const QJsonArray epochs = result["epochs"].toArray();
        QCOMPARE(epochs.size(), result["kept_epoch"].toInt() + 4);
        const QJsonValue kept = epochs[result["kept_epoch"].toInt() - 1];
        for (const QJsonValue epoch : epochs)
            QVERIFY(epoch["validation_loss"].toDouble() >= kept["validation_loss"].toDouble());
        QCOMPARE(result["test"]["accuracy"], kept["validation_accuracy"]);
    }

    void halvesTheRateOnAPlateau()
    {
        const TrainingSettings settings{.learningRate = 8, .scheduler = TrainingSettings::Scheduler::Plateau};
        QCOMPARE(learningRateAt(settings, withLosses({5, 6, 4, 4}), 0), 8);
        QCOMPARE(learningRateAt(settings, withLosses({5, 6, 4, 4, 7}), 0), 4);
        QCOMPARE(learningRateAt(settings, withLosses({5, 6, 6, 6, 6, 3}), 0), 2);
    }

    void dropoutDropsItsShareAndOnlyInTraining()
    {
        const Examples examples = ramps({1, 28, 28}, 1, 10);
        const auto learnerWith = [&](std::optional<double> rate) {
            return createLearner({{"lenet5",
                                   {},
                                   false,
                                   examples.shape,
                                   10,
                                   {NetworkChanges::Activation::Tanh, {{"fc2", 1000}}, {}, rate}},
                                  {.optimiser = TrainingSettings::Optimiser::Sgd}},
                                 {DeviceChoice::Kind::Cpu});
        };
        QCOMPARE(learnerWith(0.8)->predict(examples.images), learnerWith({})->predict(examples.images));
        // A weight moves only if the units on both its sides are kept.
        const auto unmoved = [&](std::optional<double> rate) {
            const auto learner = learnerWith(rate);
            const std::string before = learner->state();
            learner->step(examples, std::array{0}, 100, 1);
            const std::string after = learner->state();
            std::int64_t count = 0;
            for (std::int64_t index = 1; index <= learner->parameterCount(); ++index)
                count += before.compare(4 * index, 4, after, 4 * index, 4) == 0;
            return double(count) / double(learner->parameterCount());
        };
        QVERIFY(unmoved({}) < 0.01);
        VERIFY_NEAR(unmoved(0.25), (120'000 * 0.4375 + 41'840 * 0.25) / 164'422, 0.08);
        VERIFY_NEAR(unmoved(0.8), (120'000 * 0.96 + 41'840 * 0.8) / 164'422, 0.04);
    }

    void trainsSideBySideAsAlone()
    {
        const Examples examples = ramps({3, 32, 32}, 9, 3);
        const auto train = [&](const std::string &name) {
            trainModel({.recipe = {{.architecture = "stn", .input = examples.shape, .outputs = 3},
                                   {.epochs = 2, .batchSize = 4}},
                        .modelFile = m_folder / name},
                       examples, {}, Progress::none());
        };
        train("alone.pt");
        {
            const std::jthread other(train, "left.pt");
            train("right.pt");
        }
        QVERIFY(readFile(m_folder / "left.pt") == readFile(m_folder / "alone.pt"));
        QVERIFY(readFile(m_folder / "right.pt") == readFile(m_folder / "alone.pt"));
        QCOMPARE(
            planRetraining(openModel(m_folder / "alone.pt"), examples.shape, 3).network.value().architecture,
            "stn");
    }

    void trainsAResNet()
    {
        const QJsonValue result = runVerb("train", {{"arch", "resnet18"},
                                                    {"train", fixture("tiny.npz")},
                                                    {"test", fixture("tiny.npz")},
                                                    {"size", "32"},
                                                    {"epochs", "3"},
                                                    {"validation-share", "0"},
                                                    {"out", m_folder / "resnet.pt"}});
        QCOMPARE(result["parameters"], 11'181'642); // As torchvision's with ten classes.
        QVERIFY(result["epochs"][2]["loss"].toDouble() < result["epochs"][0]["loss"].toDouble());
    }

    void fitsPilotNetToAngles()
    {
        const QJsonValue result = runVerb("train", {{"arch", "pilotnet"},
                                                    {"train", fixture("road")},
                                                    {"test", fixture("road/log.csv")},
                                                    {"epochs", "8"},
                                                    {"batch-size", "8"},
                                                    {"out", m_folder / "pilot.pt"}});
        QCOMPARE(result["parameters"], 252'219); // As in NVIDIA's network.
        QCOMPARE(result["validation_count"], 12);
        // Steering straight on would be 0.5 off.
        QVERIFY(result["test"]["mean_absolute_error"].toDouble(1) < 0.15);
        VERIFY_CONTAINS(openModel(m_folder / "pilot.pt").model->info().metadata, R"("angles":{"positive":)");
    }

    void holdsOutAShareOfEachClass()
    {
        Examples examples{{1, 1, 1}, {0, 1, 2, 3, 4, 5, 6}, {0, 0, 0, 0, 1, 1, 2}};
        const Examples held = holdOut(examples, 0.5, 1);
        QCOMPARE(held.labels, (std::vector{0, 0, 1}));
        QCOMPARE(examples.labels, (std::vector{0, 0, 1, 2}));
        std::set<float> all(held.images.begin(), held.images.end());
        all.insert_range(examples.images);
        QCOMPARE(all.size(), 7U);
    }

    void refusesWhatCannotWork()
    {
        const auto refused = [&](const Arguments &more) {
            return refusalOf("train", small("refused.pt") + more);
        };
        VERIFY_CONTAINS(refused({{"size", "8"}}), "too small for LeNet-5");
        VERIFY_CONTAINS(refused({{"width", "fc9=3"}}), "Name one of conv1, conv2, fc1, fc2, fc3.");
        VERIFY_CONTAINS(refused({{"width", "fc3=3"}}), "gives the outputs");
        VERIFY_CONTAINS(refused({{"width", "fc1"}}), "--width cannot be");
        VERIFY_CONTAINS(refused({{"patience", "2"}, {"validation-share", "0"}}), "need validation images");
        VERIFY_CONTAINS(refused({{"train", fixture("one-class.npz")}, {"test", fixture("one-class.npz")}}),
                        "only one class");
        VERIFY_CONTAINS(refused({{"optimiser", "sgd"}, {"learning-rate", "1e12"}}), "diverged in epoch 1");
        VERIFY_CONTAINS(refused({{"out", fixture("test.npz")}}), "not overwritten");
        writeFile(m_folder / "notes.txt", "Mine");
        VERIFY_CONTAINS(refused({{"out", m_folder / "notes.txt"}}), "is not a model");
        VERIFY_CONTAINS(refused({{"out", m_folder.path()}}), "is a folder");
        QVERIFY(!fs::exists(m_folder / "refused.pt") && !fs::exists(m_folder / "refused.pt.checkpoint"));
    }
};

LATENTLENS_TEST(TrainTest)
#include "TrainTest.moc"
