#include "core/model/OpenModel.h"
#include "core/mutation/faults/Injection.h"
#include "tests/core/mutation/SweepSupport.h"

#include <algorithm>

using namespace latentlens;
using namespace latentlens::mutation;
using namespace latentlens::test;

namespace {

using Layers = std::vector<WeightLayer>;

/// Forty hidden neurons and five outputs. All values differ, and grow in size through each layer.
Layers layers()
{
    Layers all{{"first", 10}, {"second", 30}, {"last", 5}};
    float next = 1;
    for (WeightLayer &layer : all) {
        for (int place = 0; place < layer.neurons * 100; ++place)
            layer.weights.push_back(place % 2 == 0 ? next++ : -next++);
        for (int neuron = 0; neuron < layer.neurons; ++neuron)
            layer.biases.push_back(next++);
    }
    return all;
}

Layers injected(Operator op, double share, std::uint64_t seed = 1)
{
    Layers changed = layers();
    injectFault(changed, {op, share}, seed);
    return changed;
}

using Row = std::vector<float>;

Row rowOf(WeightLayer layer, int neuron)
{
    return {std::from_range, layer.incoming(neuron)};
}

/// Before and after, for each neuron that a tenth of them should give. Nothing else may have changed.
std::vector<std::pair<Row, Row>> changedNeurons(Operator op)
{
    const Layers before = layers();
    const Layers after = injected(op, 0.1);
    std::vector<std::pair<Row, Row>> rows;
    for (int layer = 0; layer < 2; ++layer) {
        if (after[layer].biases != before[layer].biases || after[2] != before[2])
            return {};
        for (int neuron = 0; neuron < before[layer].neurons; ++neuron) {
            if (rowOf(before[layer], neuron) != rowOf(after[layer], neuron))
                rows.emplace_back(rowOf(before[layer], neuron), rowOf(after[layer], neuron));
        }
    }
    return rows;
}

Row floatsOf(const QJsonValue &list)
{
    Row values;
    for (const QJsonValue value : list.toArray())
        values.push_back(float(value.toDouble()));
    return values;
}

} // namespace

class WeightFaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void shufflingReordersANeuronsOwnWeights()
    {
        const auto rows = changedNeurons(Operator::ShuffleNeurons);
        QCOMPARE(rows.size(), 4);
        for (const auto &[before, after] : rows)
            QVERIFY(std::ranges::is_permutation(before, after));
    }

    void zeroingClearsANeuronsWeights()
    {
        const auto rows = changedNeurons(Operator::ZeroNeurons);
        QCOMPARE(rows.size(), 4);
        for (const auto &[before, after] : rows)
            QVERIFY(after == Row(100));
    }

    void negatingTurnsANeuronsSigns()
    {
        const auto rows = changedNeurons(Operator::NegateNeurons);
        QCOMPARE(rows.size(), 4);
        for (const auto &[before, after] : rows)
            QVERIFY(std::ranges::equal(before, after, {}, std::negate()));
    }

    void swappingExchangesPairsWithinALayer()
    {
        const Layers before = layers();
        const Layers after = injected(Operator::SwapNeurons, 0.1);
        QVERIFY(after[2] == before[2]);
        int moved = 0;
        for (int layer = 0; layer < 2; ++layer) {
            const Row &biases = before[layer].biases;
            for (int neuron = 0; neuron < before[layer].neurons; ++neuron) {
                const int partner =
                    int(std::ranges::find(biases, after[layer].biases[neuron]) - biases.begin());
                QVERIFY(partner < before[layer].neurons);
                QVERIFY(rowOf(after[layer], neuron) == rowOf(before[layer], partner));
                QCOMPARE(after[layer].biases[partner], biases[neuron]);
                moved += partner != neuron;
            }
        }
        QCOMPARE(moved, 4);
    }

    void noiseTouchesItsShareOfEachLayer()
    {
        const Layers before = layers();
        const Layers after = injected(Operator::WeightNoise, 0.4);
        for (int layer = 0; layer < 3; ++layer) {
            QVERIFY(after[layer].biases == before[layer].biases);
            const auto size = Eigen::Index(before[layer].weights.size());
            const Eigen::ArrayXf old = Eigen::ArrayXf::Map(before[layer].weights.data(), size);
            const Eigen::ArrayXf noise = Eigen::ArrayXf::Map(after[layer].weights.data(), size) - old;
            QCOMPARE((noise != 0).count(), size * 2 / 5);
            VERIFY_NEAR(std::sqrt(noise.square().mean() / 0.4 / old.square().mean()), 1, 0.15);
        }
        QVERIFY(injected(Operator::WeightNoise, 0.4) == after);
        QVERIFY(injected(Operator::WeightNoise, 0.4, 2) != after);
    }

    void pruningClearsTheSmallestOfEachLayer()
    {
        Layers wanted = layers();
        for (WeightLayer &layer : wanted)
            std::fill_n(layer.weights.begin(), layer.weights.size() / 4, 0.F);
        QVERIFY(injected(Operator::PruneWeights, 0.25) == wanted);
    }

    void eachFormatGivesAndTakesPyTorchsWeights_data()
    {
        QTest::addColumn<int>("unused");
        for (const char *file : {"own.pt", "traced.pt", "frozen.pt", "own.onnx", "side.onnx", "matmul.onnx"})
            QTest::newRow(file) << 0;
    }

    void eachFormatGivesAndTakesPyTorchsWeights()
    {
        const QJsonValue pytorch = expected();
        const auto model = openEditableModel(fixture(QTest::currentDataTag()));
        Layers found = model->layers();
        QCOMPARE(found.size(), 3);
        for (int layer = 0; layer < 3; ++layer) {
            QVERIFY(found[layer].weights == floatsOf(pytorch["layers"][layer][0]));
            QVERIFY(found[layer].biases == floatsOf(pytorch["layers"][layer][1]));
        }

        std::ranges::fill(found[1].incoming(5), 0.F);
        const ScratchFolder scratch;
        writeFile(scratch / "mutant", model->saved(found, ""));
        QVERIFY(openEditableModel(scratch / "mutant")->layers() == found);
        Row logits(10);
        openModel(scratch / "mutant", {DeviceChoice::Kind::Cpu})
            .model->createRunner({.input = {1, 28, 28}})
            ->run(floatsOf(pytorch["image"]), 1, logits, {});
        for (int index = 0; index < 10; ++index)
            VERIFY_NEAR(logits[index], pytorch["logits_without_neuron_5"][index].toDouble(), 1e-4);
    }
};

LATENTLENS_TEST(WeightFaultsTest)
#include "WeightFaultsTest.moc"
