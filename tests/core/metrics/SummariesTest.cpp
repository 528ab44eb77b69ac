#include "core/metrics/Summaries.h"
#include "tests/core/metrics/Samples.h"

#include <algorithm>

using namespace latentlens;
using namespace latentlens::test;

class SummariesTest : public QObject
{
    Q_OBJECT

private slots:
    void theConfusionMatrixIsSparse()
    {
        QCOMPARE(confusionMatrix(std::vector{900, 0, 0, 0, noClass, 1}, std::vector{3, 2, 0, 2, 1, noClass}),
                 (std::vector<ConfusionCell>{{0, 0, 1}, {0, 2, 2}, {900, 3, 1}}));
        QVERIFY(confusionMatrix(std::vector{1}, {}).empty());
    }

    void centroidDistancesSkipMissingClasses()
    {
        const Samples training{matrixOf(2, {0, 0, 3, 4}), {0, 2}};
        const Centroids centroids = computeCentroids(training.view(), 3, CentroidRule::AllSamples);
        const RowMatrix all = distancesBetweenCentroids(centroids);
        QCOMPARE(all(0, 2), 5.0F);
        QVERIFY(std::isnan(all(1, 0)));
        QVERIFY(sameBits(distancesBetweenCentroids(centroids, std::vector{2, 0}), matrixOf(2, {0, 5, 5, 0})));
    }

    void binsAreRoundAndHoldEverySeries()
    {
        const std::vector<float> first{1.2, 2, 3.9, float(undefined)};
        const std::vector<float> second{10, HUGE_VALF};
        const HistogramBins bins = sharedBins(std::vector<std::span<const float>>{first, second}, 5);
        QCOMPARE(bins.width, 2.0);
        QCOMPARE(bins.tally(first), (std::vector<std::int64_t>{1, 2, 0, 0, 0}));
        QCOMPARE(bins.tally(second), (std::vector<std::int64_t>{0, 0, 0, 0, 1}));

        const std::vector<float> equal{0.3, 0.3};
        QCOMPARE(sharedBins(std::vector<std::span<const float>>{equal}).tally(equal),
                 std::vector<std::int64_t>{2});
        QCOMPARE(sharedBins({}).count, 0);
    }

    void everyPrefixOfSortedDataIsStratified()
    {
        std::vector labels(9000, 0);
        labels.append_range(std::vector(1000, 1));
        labels.append_range(std::vector{2, noClass});
        const std::vector<std::int32_t> order = stratifiedOrder(labels, 1);
        QVERIFY(order == stratifiedOrder(labels, 1) && order != stratifiedOrder(labels, 2));
        QVERIFY(std::ranges::contains(std::span(order).first(4), 10'000));
        int ones = 0;
        std::vector<bool> seen(labels.size());
        for (int taken = 1; taken <= std::ssize(order); ++taken) {
            seen[order[taken - 1]] = true;
            ones += labels[order[taken - 1]] == 1;
            VERIFY_NEAR(ones, taken / 10.0, 2);
        }
        QVERIFY(!std::ranges::contains(seen, false));
    }
};

LATENTLENS_TEST(SummariesTest)
#include "SummariesTest.moc"
