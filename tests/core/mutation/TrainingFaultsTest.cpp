#include "core/model/Training.h"
#include "core/mutation/faults/FaultSelection.h"
#include "core/mutation/faults/Injection.h"
#include "core/mutation/faults/KillVerdict.h"
#include "tests/support/TestSupport.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

using namespace latentlens;
using namespace latentlens::mutation;
using latentlens::test::errorOf;

namespace {

Subject leNet()
{
    return {.recipe = {{.architecture = "lenet5", .input = {1, 28, 28}, .outputs = 10}},
            .classNames = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"},
            .classSizes = std::vector<int>(10, 4800)};
}

FaultSelection chosen(const std::string &list, const Subject &subject = leNet())
{
    return selectFaults(parseOperators(list), subject);
}

Fault faultOf(const std::string &text)
{
    return chosen(text).faults.at(0);
}

std::string namesOf(const std::vector<Fault> &faults)
{
    std::string names;
    for (const Fault &fault : faults)
        names += fault.name() + " ";
    return names;
}

/// Classes of 20, 40 and 28 images, mixed. Image k alternates between 1000 k - 1 and 1000 k + 1.
Examples examples()
{
    Examples all{{1, 20, 20}};
    for (int row = 0; row < 88; ++row) {
        const int place = row * 7 % 88;
        all.labels.push_back(place < 20 ? 0 : place < 60 ? 1 : 2);
        for (int pixel = 0; pixel < 400; ++pixel)
            all.images.push_back(float(1000 * row + (pixel % 2 * 2 - 1)));
    }
    return all;
}

int originOf(std::span<const float> image)
{
    return int(std::lround(image[0] / 1000));
}

Examples injected(const std::string &fault, std::uint64_t seed = 1)
{
    Examples changed = examples();
    injectFault(changed, 3, faultOf(fault), seed);
    return changed;
}

/// The layers of one network that the other lacks, as text.
std::string onlyIn(const NetworkChoice &one, const NetworkChoice &other)
{
    const std::vector<NetworkLayerInfo> others = describeNetwork(other);
    std::vector<std::string> parts;
    for (const NetworkLayerInfo &layer : describeNetwork(one)) {
        if (std::ranges::contains(others, layer))
            continue;
        parts.push_back(
            layer.kind == "conv2d" || layer.kind == "linear"
                ? fmt::format("{} {}>{}{}", layer.name, layer.inputs, layer.width, layer.hasBias ? "+b" : "")
            : layer.rate > 0 ? fmt::format("{} {}", layer.kind, layer.rate)
                             : layer.kind);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace

class TrainingFaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void paperIsThePublishedTable()
    {
        const FaultSelection paper = chosen("paper");
        QCOMPARE(namesOf(paper.faults),
                 "smaller-batch=64 larger-batch=2048 larger-batch=4096 lower-learning-rate=0.0001 "
                 "higher-learning-rate=0.01 higher-learning-rate=1 optimiser=adagrad no-zero-grad no-step "
                 "noisy-data=0.25 noisy-data=0.75 noisy-data=0.9 remove-samples=0.25 remove-samples=0.75 "
                 "remove-samples=0.9 class-overlap=0.25 class-overlap=0.75 class-overlap=0.9 "
                 "wrong-labels=0.25:0 wrong-labels=0.6:0 wrong-labels=0.25:2 wrong-labels=0.6:2 "
                 "wrong-labels=0.25:4 wrong-labels=0.6:4 wrong-labels=0.25:6 wrong-labels=0.6:6 "
                 "wrong-labels=0.25:8 wrong-labels=0.6:8 activation=tanh activation=logsigmoid "
                 "activation=sigmoid layer-size=conv1:40 layer-size=conv2:10 layer-size=fc1:250 "
                 "layer-size=fc2:60 no-bias=conv1 no-bias=fc1 no-bias=fc3 dropout=0.25 dropout=0.8 ");
        QVERIFY(paper.skipped.empty());
        QCOMPARE(chosen("short").faults.size(), 6);
        QCOMPARE(chosen("paper, short, Higher-Learning-Rate=1e-2").faults.size(), 40);

        for (const Fault &fault : chosen("paper,weights").faults)
            QVERIFY(faultOf(fault.name()) == fault);

        Subject signs = leNet();
        signs.recipe.network = {.architecture = "stn", .input = {3, 32, 32}, .outputs = 10};
        QCOMPARE(chosen("paper", signs).faults.size(), 40);
    }

    void eachOptimiserFaultChangesOneSetting()
    {
        const auto changes = [](const char *fault, const TrainingSettings &wanted) {
            return withFault(leNet().recipe, faultOf(fault)) ==
                   TrainingRecipe{leNet().recipe.network, wanted};
        };
        QVERIFY(changes("smaller-batch", {.batchSize = 64}));
        QVERIFY(changes("larger-batch", {.batchSize = 2048}));
        QVERIFY(changes("lower-learning-rate", {.learningRate = 0.0001}));
        QVERIFY(changes("higher-learning-rate", {.learningRate = 0.01}));
        QVERIFY(changes("optimiser", {.optimiser = TrainingSettings::Optimiser::Adagrad}));
        QVERIFY(changes("no-zero-grad", {.clearsGradients = false}));
        QVERIFY(changes("no-step", {.stepsOptimiser = false}));
    }

    void eachNetworkFaultChangesItsLayers_data()
    {
        QTest::addColumn<QString>("gone");
        QTest::addColumn<QString>("come");
        const char *relus = "relu, relu, relu, relu";
        QTest::newRow("activation=tanh") << relus << "tanh, tanh, tanh, tanh";
        QTest::newRow("activation=sigmoid") << relus << "sigmoid, sigmoid, sigmoid, sigmoid";
        QTest::newRow("layer-size=conv1:40") << "conv1 1>6+b, conv2 6>16+b" << "conv1 1>40+b, conv2 40>16+b";
        QTest::newRow("layer-size=conv2:10")
            << "conv2 6>16+b, fc1 256>120+b" << "conv2 6>10+b, fc1 160>120+b";
        QTest::newRow("layer-size=fc2:60") << "fc2 120>84+b, fc3 84>10+b" << "fc2 120>60+b, fc3 60>10+b";
        QTest::newRow("no-bias=conv1") << "conv1 1>6+b" << "conv1 1>6";
        QTest::newRow("no-bias=fc3") << "fc3 84>10+b" << "fc3 84>10";
        QTest::newRow("dropout=0.8") << "" << "dropout 0.8, dropout 0.8";
    }

    void eachNetworkFaultChangesItsLayers()
    {
        const TrainingRecipe before = leNet().recipe;
        const TrainingRecipe after = withFault(before, faultOf(QTest::currentDataTag()));
        QVERIFY(after.settings == before.settings);
        QTEST(QString::fromStdString(onlyIn(before.network, after.network)), "gone");
        QTEST(QString::fromStdString(onlyIn(after.network, before.network)), "come");
    }

    void noFaultReachesBeyondItsKind()
    {
        using Target = OperatorInfo::Target;
        for (const Fault &fault : chosen("paper,weights,baseline").faults) {
            const Target target = infoOf(fault.op).target;
            Examples data = examples();
            if (fault.classIndex < 3)
                injectFault(data, 3, fault, 1);
            QCOMPARE(data != examples(), target == Target::Data && fault.classIndex < 3);
            QCOMPARE(withFault(leNet().recipe, fault) != leNet().recipe,
                     target == Target::Optimiser || target == Target::Network);
        }
    }

    void noiseTouchesItsShareOfTheImages()
    {
        const Examples before = examples();
        const Examples after = injected("noisy-data=0.25");
        QCOMPARE(after.labels, before.labels);
        int touched = 0;
        double sum = 0;
        double squares = 0;
        for (int row = 0; row < before.size(); ++row)
            touched += !std::ranges::equal(before.image(row), after.image(row));
        for (std::size_t value = 0; value < before.images.size(); ++value) {
            sum += after.images[value] - before.images[value];
            squares += std::pow(after.images[value] - before.images[value], 2);
        }
        QCOMPARE(touched, 22);
        VERIFY_NEAR(sum / (22 * 400), 0, 0.01);
        VERIFY_NEAR(std::sqrt(squares / (22 * 400)), 0.3, 0.01);
    }

    void removalTakesItsShareOfEachClass()
    {
        const Examples before = examples();
        const Examples after = injected("remove-samples=0.75");
        for (const auto &[label, left] : {std::pair(0, 5), std::pair(1, 10), std::pair(2, 7)})
            QCOMPARE(std::ranges::count(after.labels, label), left);
        for (int row = 0, last = -1; row < after.size(); ++row) {
            const int origin = originOf(after.image(row));
            QVERIFY(std::exchange(last, origin) < origin);
            QVERIFY(std::ranges::equal(after.image(row), before.image(origin)));
            QCOMPARE(after.labels[row], before.labels[origin]);
        }
    }

    void overlapCopiesTheLargestClassIntoTheSecond()
    {
        const Examples before = examples();
        Examples after = injected("class-overlap=0.25");
        QCOMPARE(after.size(), 98);
        std::set<int> origins;
        for (int row = 88; row < 98; ++row) {
            const int origin = originOf(after.image(row));
            origins.insert(origin);
            QVERIFY(std::ranges::equal(after.image(row), before.image(origin)));
            QCOMPARE(before.labels[origin], 1);
            QCOMPARE(after.labels[row], 2);
        }
        QCOMPARE(origins.size(), 10);
        after.images.resize(before.images.size());
        after.labels.resize(88);
        QVERIFY(after == before);
    }

    void wrongLabelsComeFromOneClass()
    {
        const Examples before = examples();
        const Examples after = injected("wrong-labels=0.6:1");
        QVERIFY(after.images == before.images);
        std::multiset<int> given;
        for (int row = 0; row < before.size(); ++row) {
            if (after.labels[row] != before.labels[row]) {
                QCOMPARE(before.labels[row], 1);
                given.insert(after.labels[row]);
            }
        }
        QCOMPARE(given.size(), 24);
        QVERIFY(given.contains(0) && given.contains(2) && given.count(0) + given.count(2) == 24);
        QVERIFY(injected("wrong-labels=0.6:1") == after);
        QVERIFY(injected("wrong-labels=0.6:1", 2) != after);
    }

    void whatDoesNotApplyIsListedOrRefused()
    {
        Subject own = leNet();
        own.recipe.network.architecture.clear();
        const FaultSelection selection = chosen("paper", own);
        QCOMPARE(selection.faults.size(), 28);
        QCOMPARE(selection.skipped.size(), 4);
        VERIFY_CONTAINS(errorOf([&] { chosen("dropout", own); }), "dropout does not apply");

        Subject few = leNet();
        few.classSizes.assign(10, 50);
        QCOMPARE(chosen("paper", few).skipped.front().name, "larger-batch=2048");
    }

    void badSettingsAreRefused_data()
    {
        QTest::addColumn<QString>("message");
        QTest::newRow("drop-out") << "no mutation operator";
        QTest::newRow("noisy-data=25") << "a share above 0";
        QTest::newRow("noisy-data=nan") << "a share above 0";
        QTest::newRow("noisy-data=1e-9") << "touch no training image";
        QTest::newRow("remove-samples=1") << "between 0 and 1";
        QTest::newRow("smaller-batch=1.5") << "a whole number";
        QTest::newRow("smaller-batch=2048") << "not smaller";
        QTest::newRow("higher-learning-rate=0.001") << "not higher";
        QTest::newRow("optimiser=adam") << "change nothing";
        QTest::newRow("layer-size=fc1:120") << "change nothing";
        QTest::newRow("layer-size=fc9:10") << "fc9";
        QTest::newRow("wrong-labels=0.5:10") << "a class's name";
        QTest::newRow("no-step=1") << "no setting";
    }

    void badSettingsAreRefused()
    {
        QFETCH(QString, message);
        VERIFY_CONTAINS(errorOf([] { chosen(QTest::currentDataTag()); }), message.toStdString());
    }

    void theVerdictNeedsALargeAndCertainLoss()
    {
        // The p-value is that of scipy.stats.ttest_ind.
        const std::vector faultless{0.986, 0.988, 0.985, 0.989, 0.987};
        const std::vector worse{0.984, 0.981, 0.985, 0.982};
        const KillVerdict verdict = judge(faultless, worse);
        VERIFY_NEAR(verdict.p, 0.009627924725, 1e-9);
        VERIFY_NEAR(verdict.effect, 0.004 / std::sqrt(20e-6 / 7), 1e-9);
        QVERIFY(verdict.killed);
        QVERIFY(!judge(worse, faultless).killed);
        QVERIFY(!judge(faultless, std::vector{0.99, 0.97, 0.985}).killed);
        QVERIFY(judge(std::vector{0.9, 0.9}, std::vector{0.1, 0.1}).killed);
        QCOMPARE(judge(std::vector{0.1, 0.1, 0.1}, std::vector{0.1, 0.1}).p, 1.0);
        QVERIFY(std::isnan(judge(faultless, std::vector{0.5}).p));
    }
};

LATENTLENS_TEST(TrainingFaultsTest)
#include "TrainingFaultsTest.moc"
