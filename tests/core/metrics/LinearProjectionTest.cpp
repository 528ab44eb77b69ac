#include "core/metrics/LinearProjection.h"
#include "tests/core/metrics/Samples.h"

using namespace latentlens;
using namespace latentlens::test;

class LinearProjectionTest : public QObject
{
    Q_OBJECT

private slots:
    void pcaOfAWorkedCase()
    {
        // Sums of squares of 50 along (3, 4) and 12.5 across it, round (10, 20).
        const RowMatrix points = matrixOf(2, {13, 24, 7, 16, 8, 21.5, 12, 18.5});
        const LinearProjection pca = fitPca(points);
        QCOMPARE(pca.rank, 2);
        VERIFY_NEAR(pca.shares[0], 0.8, 1e-9);
        VERIFY_NEAR(pca.shares[1], 0.2, 1e-9);
        QVERIFY(std::isnan(pca.shares[2]));
        const RowMatrix projected = pca.apply(points);
        VERIFY_NEAR(projected(0, 0), 5, 1e-5);
        VERIFY_NEAR(std::abs(projected(2, 1)), 2.5, 1e-5);
        QCOMPARE(projected(0, 2), 0.0F);
    }

    void pcaFindsPlantedAxes_data()
    {
        QTest::addColumn<int>("dimensions");
        QTest::newRow("solved exactly") << 20;
        QTest::newRow("by iteration") << 300;
    }

    void pcaFindsPlantedAxes()
    {
        QFETCH(int, dimensions);
        RowMatrix points = blobs(3000, dimensions, 1, 1, 1000).vectors;
        for (int row = 0; row < 3000; ++row) {
            points(row, 7) += row & 1 ? 30 : -30;
            points(row, 2) += row & 2 ? 20 : -20;
            points(row, 11) += row & 4 ? 10 : -10;
        }
        const LinearProjection pca = onThreads(1, [&] { return fitPca(points); });
        VERIFY_NEAR(pca.axes(0, 7), 1, 1e-3);
        VERIFY_NEAR(pca.axes(1, 2), 1, 1e-3);
        VERIFY_NEAR(pca.axes(2, 11), 1, 1e-3);
        VERIFY_NEAR(pca.shares[0], 901.0 / (1400 + dimensions), 2e-3);
        QVERIFY(sameBits(onThreads(3, [&] { return fitPca(points); }).axes, pca.axes));
    }

    void ldaOfAWorkedCase()
    {
        // The covariance within is diag(50, 0.5) and the means differ by (10, 2), so Fisher's direction is
        // (0.2, 4). It has a variance of 10 within.
        const Samples set{matrixOf(2, {-10, 0, 10, 0, 0, 1, 0, -1, 0, 2, 20, 2, 10, 3, 10, 1}),
                          {0, 0, 0, 0, 1, 1, 1, 1}};
        const LinearProjection lda = fitLda(set.view());
        QCOMPARE(lda.rank, 1);
        VERIFY_NEAR(lda.axes(0, 0), 0.2 / std::sqrt(10), 1e-6);
        VERIFY_NEAR(lda.axes(0, 1), 4 / std::sqrt(10), 1e-6);
        VERIFY_NEAR(lda.shares[0], 1, 1e-9);
    }

    void ldaSeparatesClassesInManyDimensions()
    {
        const Samples set = blobs(400, 520, 4, 1, 1);
        const LinearProjection lda = fitLda(set.view());
        QCOMPARE(lda.rank, 3);
        const RowMatrix projected = lda.apply(blobs(40, 520, 4, 2, 1).vectors);
        for (int row = 0; row < 36; ++row)
            QVERIFY(2 * distanceBetween(projected, row, projected, row + 4) <
                    distanceBetween(projected, row, projected, row + 1));
    }

    void thePlaneHasTheBoundaryAtZero()
    {
        const Samples set = blobs(600, 6, 3, 1, 0.5);
        const Centroids centroids = computeCentroids(set.view(), 3, CentroidRule::AllSamples);
        const LinearProjection plane = fitCentroidPlane(set.view(), centroids, 2, 0);
        QCOMPARE(plane.rank, 3);
        const RowMatrix means = centroids.means.cast<float>();
        const RowMatrix projected = plane.apply(set.vectors);
        for (int row = 0; row < 600; ++row) {
            QCOMPARE(projected(row, 0) < 0, distanceBetween(set.vectors, row, means, 2) <
                                                distanceBetween(set.vectors, row, means, 0));
        }
        const RowMatrix ends = plane.apply(means);
        VERIFY_NEAR(ends(0, 0), distanceBetween(means, 0, means, 2) / 2, 1e-5);
        VERIFY_NEAR(std::hypot(ends(0, 1), ends(0, 2)), 0, 1e-5);
    }

    void degenerateSetsLeaveAxesUnfilled()
    {
        for (const int dimensions : {1, 5, 600}) {
            const Samples equal{filledMatrix(4, dimensions, 0.3F), {0, 1, 0, 1}};
            const Centroids centroids = computeCentroids(equal.view(), 3, CentroidRule::AllSamples);
            for (const LinearProjection &projection :
                 {fitPca(equal.vectors), fitPca(RowMatrix(0, dimensions)), fitLda(equal.view()),
                  fitLda(blobs(9, dimensions, 1, 1).view()), fitCentroidPlane(equal.view(), centroids, 0, 1),
                  fitCentroidPlane(equal.view(), centroids, 0, 2)}) {
                QCOMPARE(projection.rank, 0);
                QVERIFY(std::isnan(projection.shares[0]));
                QVERIFY(sameBits(projection.apply(equal.vectors), filledMatrix(4, 3, 0)));
            }
            const Samples pair = blobs(2, dimensions, 2, 1);
            QCOMPARE(fitPca(pair.vectors).rank, 1);
            QCOMPARE(fitLda(pair.view()).rank, 1);
        }
    }
};

LATENTLENS_TEST(LinearProjectionTest)
#include "LinearProjectionTest.moc"
