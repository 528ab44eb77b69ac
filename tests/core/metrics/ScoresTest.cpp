#include "core/base/Files.h"
#include "core/metrics/NeuronCoverage.h"
#include "core/metrics/Prioritisation.h"
#include "core/metrics/Surprise.h"
#include "tests/core/metrics/Samples.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <algorithm>

using namespace latentlens;
using namespace latentlens::test;

namespace {

constexpr float none = std::numeric_limits<float>::quiet_NaN();

QJsonValue pinned(const char *key)
{
    return QJsonDocument::fromJson(
        QByteArray::fromStdString(readFile(sourcePath("tests/core/metrics/dnn-tip.json"))))[key];
}

std::vector<float> floatsOf(const QJsonValue &array)
{
    std::vector<float> values;
    for (const auto &value : array.toArray())
        values.push_back(float(value.toDouble()));
    return values;
}

Samples pinnedSet(const char *key)
{
    Samples samples{matrixOf(6, floatsOf(pinned(key)))};
    for (int row = 0; row < samples.vectors.rows(); ++row)
        samples.predictions.push_back(row % 3);
    return samples;
}

std::vector<LayerBlock> layersOf(const Samples &samples, int row)
{
    const std::span values(samples.vectors.data() + row * 6, 6);
    return {{values.first(2), 2}, {values.last(4), 4}};
}

bool allUndefined(const std::vector<float> &values)
{
    return !values.empty() && std::ranges::all_of(values, [](float value) { return std::isnan(value); });
}

} // namespace

class ScoresTest : public QObject
{
    Q_OBJECT

private slots:
    void surpriseMatchesDnnTip()
    {
        const Samples training = pinnedSet("train");
        const Samples set = pinnedSet("test");
        const std::vector<float> dsa = distanceSurprise(set.view(), training.view());
        for (const auto &[key, ours] :
             {std::pair("dsa", dsa), std::pair("lsa", likelihoodSurprise(set.view(), training.view())),
              std::pair("mdsa", mahalanobisSurprise(set.view(), training.view()))}) {
            const std::vector<float> theirs = floatsOf(pinned(key));
            QCOMPARE(ours.size(), theirs.size());
            for (std::size_t row = 0; row < ours.size(); ++row)
                VERIFY_NEAR(ours[row], theirs[row], 1e-5 * theirs[row]);
        }
        QCOMPARE(apfd(testOrder(dsa), std::vector(12, 0), std::vector{0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}),
                 pinned("apfd").toDouble());
    }

    void coverageMatchesDnnTip()
    {
        using enum CoverageCriterion;
        const Samples training = pinnedSet("train");
        const Samples set = pinnedSet("test");
        NeuronRanges ranges;
        for (int row = 0; row < 60; ++row)
            ranges.add(layersOf(training, row));
        for (const auto &[key, criterion] :
             {std::pair("nc", Nc), {"kmnc", Kmnc}, {"nbc", Nbc}, {"snac", Snac}, {"tknc", Tknc}}) {
            NeuronCoverage coverage(
                criterion, ranges,
                {.scaleLayers = false, .sections = 20, .boundarySteps = 0, .topNeurons = 1});
            QCOMPARE(coverage.total(), pinned(key)["total"].toInt());
            for (int row = 0; row < 12; ++row) {
                const int gain = coverage.gains(layersOf(set, row))[0];
                QCOMPARE(coverage.add(layersOf(set, row)), gain);
                QCOMPARE(coverage.covered(), pinned(key)["covered"][row].toInt());
            }
        }
    }

    void coverageWhereDnnTipDiffers()
    {
        const auto layer = [](const std::vector<float> &values) {
            return std::vector<LayerBlock>{{values, 3}};
        };
        NeuronRanges ranges;
        ranges.add(layer({0, 5, 0, 1000, 5, 10, none, 9, 99}));
        QCOMPARE(ranges.highs, (std::vector<float>{1000, 5, 10}));

        NeuronCoverage scaled(CoverageCriterion::Nc, ranges);
        QCOMPARE(scaled.gains(layer({100, 180, 200, 100, 170, 200, 7, 7, 7, none, 1, 2})),
                 (std::vector{2, 1, 0, 0}));

        NeuronCoverage sections(CoverageCriterion::Kmnc, ranges, {.sections = 4});
        QCOMPARE(sections.total(), 8);
        QCOMPARE(sections.add(layer({1000, 5, 11, 800, 5, -1})), 1);
        QCOMPARE(sections.share(), 0.125);

        NeuronCoverage boundary(CoverageCriterion::Nbc, ranges);
        QCOMPARE(boundary.total(), 66);
        QCOMPARE(boundary.add(layer({1000, 5, 0})), 0);
        QCOMPARE(boundary.add(layer({1000.2, 5, 5, 1000.7, 5, 5, 1009.5, 5, 5, 1010, 5, 5, 2000, 5, 5})), 3);
        QCOMPARE(boundary.add(layer({-0.5, 6, 5})), 2);

        VERIFY_CONTAINS(errorOf([&] { boundary.add(layer({1, 2})); }), "do not fit");
        VERIFY_CONTAINS(errorOf([&] { NeuronCoverage(CoverageCriterion::Kmnc, ranges, {.sections = 0}); }),
                        "out of range");
    }

    void dsaIsUndefinedWithoutAnAnchorOrADistance()
    {
        // The vector 10 is under two classes, and class 2 is never predicted in training.
        const Samples training{matrixOf(1, {0, 4, 10, 10}), {}, {0, 1, 0, 1}};
        const Samples set{matrixOf(1, {-1, 11, 3, 3}), {}, {0, 0, 2, noClass}};
        const std::vector<float> dsa = distanceSurprise(set.view(), training.view());
        QCOMPARE(dsa[0], 0.25F);
        QVERIFY(allUndefined({dsa[1], dsa[2], dsa[3]}));
        QCOMPARE(surpriseCoverage(dsa).undefinedCount, 3);
    }

    void degenerateSetsAreUndefined()
    {
        for (const int dimensions : {2, 40}) {
            const Samples equal{filledMatrix(6, dimensions, 0.1F), {0, 1, 0, 1, 0, 1}};
            const Samples single = blobs(2, dimensions, 2, 1);
            for (const Samples *training : {&equal, &single}) {
                QVERIFY(allUndefined(likelihoodSurprise(equal.view(), training->view())));
                QVERIFY(allUndefined(mahalanobisSurprise(equal.view(), training->view())));
            }
            QVERIFY(allUndefined(distanceSurprise(equal.view(), equal.view())));
            QVERIFY(allUndefined(distanceSurprise(equal.view(), blobs(9, dimensions, 1, 1).view())));
            QVERIFY(allUndefined(distanceSurprise(equal.view(), blobs(0, dimensions, 1, 1).view())));
        }
    }

    void illDeterminedCovariancesAreShrunk()
    {
        // n rows with variance 1 along the first axis and none across give the share s = 3 / (n + 1), and a
        // mean variance of 1/3. Two rows take the way through Woodbury's identity, and four the direct one.
        // Fourteen are enough to keep the variance along the axis.
        const Samples set{matrixOf(3, {3, 0, 0, 0, 1, 0}), {0, 0}};
        for (const auto &[rows, along, across] :
             {std::tuple(2, 1.0 / 3, 1.0 / 3), {4, 0.6, 0.2}, {14, 1.0, 1.0 / 15}}) {
            Samples training{filledMatrix(rows, 3, 0), std::vector(rows, 0)};
            for (int row = 0; row < rows; ++row)
                training.vectors(row, 0) = row % 2 == 0 ? 1 : -1;
            const std::vector<float> mdsa = mahalanobisSurprise(set.view(), training.view());
            VERIFY_NEAR(mdsa[0], 9 / along, 1e-4);
            VERIFY_NEAR(mdsa[1], 1 / across, 1e-4);
        }
    }

    void lsaDropsConstantFeaturesAndDoesNotUnderflow()
    {
        const Samples training{matrixOf(2, {-1, 7, 1, 7}), {0, 0}};
        const std::vector<float> lsa =
            likelihoodSurprise(Samples{matrixOf(2, {0, 99, 201, 7}), {0, 0}}.view(), training.view());
        const double variance = 2 * std::pow(2, -0.4);
        const double normaliser = std::log(2 * M_PI * variance) / 2;
        VERIFY_NEAR(lsa[0], normaliser + 1 / (2 * variance), 1e-6);
        VERIFY_NEAR(lsa[1], normaliser + std::log(2) + 200 * 200 / (2 * variance), 1e-2);

        const Samples wide = blobs(40, 400, 2, 1);
        QVERIFY(allFinite(matrixOf(1, likelihoodSurprise(blobs(4, 400, 2, 2).view(), wide.view()))));
    }

    void bucketsFollowBothRules()
    {
        const std::vector<float> values{0, 0.25, 0.5, 2, 3, none};
        const SurpriseCoverage fixed = surpriseCoverage(values, {.count = 4});
        QCOMPARE(fixed.share, 0.5);
        QCOMPARE(fixed.aboveUpper, 1);
        QCOMPARE(fixed.undefinedCount, 1);
        // Edges 0, 1, 2 and 3.
        QCOMPARE(surpriseCoverage(values, {SurpriseBuckets::Rule::OwnRange, 4}).share, 0.75);
        QCOMPARE(surpriseCoverage(std::vector{1.0F, 1.0F}, {SurpriseBuckets::Rule::OwnRange}).occupied, 1);
        QVERIFY(std::isnan(surpriseCoverage(std::vector{none}).share));
    }

    void uncertaintyOfAWorkedCase()
    {
        const RowMatrix logits = matrixOf(3, {0, 0, std::log(2.0F), 1000, 960, 0, 5, 5, 5});
        const std::vector<float> gini = deepGini(logits);
        VERIFY_NEAR(gini[0], 0.625, 1e-6);
        VERIFY_NEAR(gini[1], 2 * std::exp(-40), 1e-22);
        VERIFY_NEAR(gini[2], 2.0 / 3, 1e-6);
        QCOMPARE(predictionLeads(logits)[1], 40.0F);
    }

    void theOrderAndItsApfd()
    {
        const std::vector<float> scores{1, none, 3, 1, 2};
        QCOMPARE(testOrder(scores), (std::vector{2, 4, 0, 3, 1}));
        QCOMPARE(testOrder(scores, TestFirst::Lowest), (std::vector{0, 3, 4, 2, 1}));
        // Errors at ranks 1 and 3 of the four labelled rows.
        const std::vector labels{0, 0, 1, 1, noClass};
        QCOMPARE(apfd(testOrder(scores), labels, std::vector(5, 0)), 1 - 4.0 / 8 + 1.0 / 8);
        QVERIFY(std::isnan(apfd(testOrder(scores), labels, labels)));
        QVERIFY(std::isnan(apfd(testOrder(scores), labels, std::vector(5, 2))));
    }
};

LATENTLENS_TEST(ScoresTest)
#include "ScoresTest.moc"
