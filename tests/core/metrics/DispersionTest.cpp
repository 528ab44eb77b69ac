#include "core/metrics/Dispersion.h"
#include "core/base/Random.h"
#include "tests/core/metrics/Samples.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

const Samples workedTraining{matrixOf(2, {0, 0, 2, 0, 0, 4, 0, 8}), {0, 0, 1, 1}, {0, 0, 1, 0}};

SetDispersion score(const Samples &set, const Samples &training, int classCount)
{
    const Centroids centroids = computeCentroids(training.view(), classCount, CentroidRule::AllSamples);
    const std::vector<float> own = centroidDistances(set.view(), centroids);
    const std::vector<float> trained = centroidDistances(training.view(), centroids);
    return scoreDispersion({&set == &training ? trained : own, set.labels, set.predictions},
                           {trained, training.labels, training.predictions}, classCount, 1);
}

} // namespace

class DispersionTest : public QObject
{
    Q_OBJECT

private slots:
    void aLoneTrainingSampleHasNoPartInTheRatio()
    {
        const std::vector<float> trained{2, 2, 0};
        const std::vector<float> tested{3, 3, 50};
        const std::vector labels{0, 0, 1};
        const SetDispersion result = scoreDispersion({tested, labels, {}}, {trained, labels, {}}, 2, 0);
        QCOMPARE(result.overall.ratio, 1.5);
        QCOMPARE(result.overall.lscd, 26.5);
    }

    void theWorkedCase()
    {
        const SetDispersion result =
            score({matrixOf(2, {4, 4, 1, 1, 0, 0}), {0, 0, 1}, {0, 0, 0}}, workedTraining, 2);
        QCOMPARE(result.perClass[0].lscd, 3.0);
        QCOMPARE(result.perClass[1].lscd, 6.0);
        QCOMPARE(result.overall.lscd, 4.5);
        QCOMPARE(result.overall.ratio, 3.0);
        QCOMPARE(result.overall.accuracy, 2.0 / 3);
        QCOMPARE(result.perClass[0].ratioLow, 1.0);
        QCOMPARE(result.perClass[0].ratioHigh, 5.0);
        QVERIFY(std::isnan(result.perClass[1].ratioLow));
    }

    // The centroids are (1, 0) and (0, 6).
    void overlapPrecisionAndRivalOfTheWorkedCase()
    {
        const Samples set{matrixOf(2, {4, 4, 1, 1, 0, 0, 5, 5}), {0, 0, 1, noClass}, {1, 0, 0, 0}};
        const Centroids centroids = computeCentroids(workedTraining.view(), 3, CentroidRule::AllSamples);
        const std::vector distances = centroidDistances(set.view(), centroids);
        const std::vector overlaps = centroidOverlaps(set.view(), distances, centroids);
        QVERIFY(std::isnan(overlaps[3]));
        const LabelledDistances rows{distances, set.labels, set.predictions, overlaps};
        const SetDispersion result = scoreDispersion(rows, rows, 3, 0);
        const double first = (5 / std::sqrt(20.0) + 1 / std::sqrt(26.0)) / 2;
        VERIFY_NEAR(result.perClass[0].overlap, first, 1e-6);
        VERIFY_NEAR(result.overall.overlap, (first + 6) / 2, 1e-6);
        QCOMPARE(result.perClass[0].precision, 0.5);
        QCOMPARE(result.perClass[1].precision, 0.0);
        QVERIFY(std::isnan(result.perClass[2].precision));
        QCOMPARE(result.perClass[0].rival, 1);
        QCOMPARE(result.perClass[2].rival, noClass);
    }

    void trainingHasRatioOneAndNoInterval()
    {
        const SetDispersion result = score(workedTraining, workedTraining, 2);
        QCOMPARE(result.overall.lscd, 1.5);
        QCOMPARE(result.overall.ratio, 1.0);
        QVERIFY(std::isnan(result.overall.ratioLow));
    }

    void correctCentroidsLeaveOutErrors()
    {
        QCOMPARE(computeCentroids(workedTraining.view(), 2, CentroidRule::CorrectSamples).means(1, 1), 4.0);
        const LabelledVectors unpredicted{workedTraining.vectors, workedTraining.labels};
        VERIFY_CONTAINS(errorOf([&] { computeCentroids(unpredicted, 2, CentroidRule::CorrectSamples); }),
                        "--centroids all");
    }

    void missingClassesAreUndefinedAndNotZero()
    {
        const SetDispersion result =
            score({matrixOf(2, {0, 0, 5, 5, 7, 7}), {1, 2, noClass}}, workedTraining, 3);
        QVERIFY(std::isnan(result.perClass[0].lscd));
        QVERIFY(std::isnan(result.perClass[2].lscd));
        QCOMPARE(result.perClass[2].count, 1);
        QCOMPARE(result.classesCovered, 1);
        QCOMPARE(result.overall.count, 3);
        QCOMPARE(result.overall.ratio, 3.0);
        QVERIFY(std::isnan(result.overall.accuracy));
    }

    void equalVectorsHaveNoRatio()
    {
        const Samples equal{filledMatrix(6, 3, 0.1F), {0, 1, 0, 1, 0, 1}};
        const SetDispersion result = score(Samples(equal), equal, 2);
        QCOMPARE(result.overall.lscd, 0.0);
        QVERIFY(std::isnan(result.overall.ratio));
    }

    void theIntervalMatchesTheDeltaMethod()
    {
        // Exponential distances have a deviation equal to their mean.
        RandomStream random(5);
        std::vector<float> distances(25'000);
        for (float &distance : distances)
            distance = float(-std::log(1 - random.uniform()));
        const std::vector<int> labels(20'000, 0);
        const Dispersion result =
            scoreDispersion({std::span(distances).first(5000), std::span(labels).first(5000)},
                            {std::span(distances).last(20'000), labels}, 1, 1)
                .overall;
        const double width = 2 * 1.96 * std::sqrt(1.0 / 5000 + 1.0 / 20'000);
        VERIFY_NEAR(result.ratioHigh - result.ratioLow, width, 0.08 * width);
    }

    void theIntervalCoversTheTruthInMostClasses()
    {
        const Samples training = blobs(40'000, 2, 200, 1);
        const Samples set = blobs(20'000, 2, 200, 2);
        const SetDispersion result = onThreads(1, [&] { return score(set, training, 200); });
        int covering = 0;
        for (const Dispersion &one : result.perClass)
            covering += one.ratioLow < 1 && 1 < one.ratioHigh;
        VERIFY_NEAR(covering, 190, 8);
        QVERIFY(onThreads(3, [&] { return score(set, training, 200); }).overall.ratioLow ==
                result.overall.ratioLow);
    }
};

LATENTLENS_TEST(DispersionTest)
#include "DispersionTest.moc"
