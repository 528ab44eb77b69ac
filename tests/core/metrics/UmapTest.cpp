#include "core/metrics/umap/Umap.h"
#include "core/metrics/neighbours/Neighbours.h"
#include "tests/core/metrics/Samples.h"

#include <algorithm>

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// The share of the placed rows whose nearest fitted row has their label.
double agreement(const RowMatrix &placed, std::span<const int> labels, const RowMatrix &fitted,
                 std::span<const int> fittedLabels)
{
    const Neighbours nearest = searchPlainly(fitted, {}, placed, {2});
    double agreeing = 0;
    for (int row = 0; row < placed.rows(); ++row)
        agreeing += fittedLabels[nearest.of(row)[&placed == &fitted].row] == labels[row];
    return agreeing / double(placed.rows());
}

/// The share of each row's ten nearest rows that are among its thirty nearest in the picture.
double neighboursKept(const RowMatrix &vectors, const RowMatrix &picture)
{
    const Neighbours before = NeighbourIndex(vectors).search(vectors, {11});
    const Neighbours after = NeighbourIndex(picture).search(picture, {31});
    double kept = 0;
    for (int row = 0; row < vectors.rows(); ++row) {
        for (const Neighbour &neighbour : before.of(row).subspan(1))
            kept += std::ranges::contains(after.of(row), neighbour.row, &Neighbour::row);
    }
    return kept / 10 / double(vectors.rows());
}

} // namespace

class UmapTest : public QObject
{
    Q_OBJECT

private slots:
    void itKeepsRealNeighboursAsUmapLearnDoes()
    {
        const Samples set = readLogits(fixturePath("sample-logits/test"));
        const UmapLayout layout = fitUmap(set.view(), {});
        QCOMPARE(layout.fittedRows, 4000);
        // umap-learn 0.5.12 keeps 0.862 of them, and PCA 0.837.
        VERIFY_NEAR(neighboursKept(set.vectors, layout.coordinates), 0.862, 0.012);
    }

    void theSeedAloneDecides()
    {
        const Samples set = blobs(2100, 5, 3, 1);
        const auto fit = [&](std::uint64_t seed) {
            return fitUmap(set.view(), {.dimensions = 2, .neighbours = 4, .seed = seed}).coordinates;
        };
        const RowMatrix alone = onThreads(1, [&] { return fit(1); });
        QVERIFY(sameBits(alone, onThreads(3, [&] { return fit(1); })));
        QVERIFY(!sameBits(alone, fit(2)));
        for (int row = 0; row < 2100; ++row)
            QCOMPARE(alone(row, 2), 0.0F);
    }

    void aSampleIsFittedAndLaterSetsLandInItsLayout()
    {
        for (const int dimensions : {10, 300}) {
            const Samples set = blobs(900, dimensions, 6, 1);
            const UmapOptions options{.fitLimit = 300};
            const UmapLayout layout = fitUmap(set.view(), options);
            QCOMPARE(layout.fittedRows, 300);
            QCOMPARE(layout.principalAxes > 0, dimensions == 300);
            QCOMPARE(agreement(layout.coordinates, set.labels, layout.coordinates, set.labels), 1.0);

            const Samples later = blobs(120, dimensions, 6, 2);
            const RowMatrix placed = placeInUmap(later.vectors, set.view(), layout.coordinates, options);
            QCOMPARE(agreement(placed, later.labels, layout.coordinates, set.labels), 1.0);
            QVERIFY(sameBits(placeInUmap(set.vectors, set.view(), layout.coordinates, options),
                             layout.coordinates));
        }
    }

    void degenerateSetsFinish()
    {
        for (const Samples &set : {Samples{filledMatrix(30, 200, 2)}, blobs(1, 4, 1, 1), blobs(0, 4, 1, 1)}) {
            const UmapLayout layout = fitUmap(set.view(), {});
            QVERIFY(!layout.defined);
            QVERIFY(sameBits(layout.coordinates, filledMatrix(int(set.vectors.rows()), 3, 0)));
            QVERIFY(sameBits(
                placeInUmap(filledMatrix(2, int(set.vectors.cols()), 1), set.view(), layout.coordinates, {}),
                filledMatrix(2, 3, 0)));
        }
        Samples twoPoints{filledMatrix(60, 2, 0)};
        std::fill_n(twoPoints.vectors.data(), 60, 1.0F);
        for (const Samples &set : {twoPoints, blobs(2, 4, 1, 1), blobs(5, 1, 1, 1)}) {
            const UmapLayout layout = fitUmap(set.view(), {});
            QVERIFY(layout.defined && allFinite(layout.coordinates));
            QCOMPARE(layout.neighbours, std::min<int>(15, set.vectors.rows()));
        }
    }

    void itCanBeCancelledAndRefusesBadSettings()
    {
        const Samples set = blobs(200, 5, 2, 1);
        CancelAfter progress(50);
        QCOMPARE(errorOf([&] { fitUmap(set.view(), {}, nullptr, progress); }), "Cancelled.");
        VERIFY_CONTAINS(errorOf([&] { fitUmap(set.view(), {.dimensions = 4}); }), "2 or 3 dimensions");
        VERIFY_CONTAINS(errorOf([&] { placeInUmap(set.vectors, set.view(), filledMatrix(3, 3, 0), {}); }),
                        "Fit UMAP again");
    }
};

LATENTLENS_TEST(UmapTest)
#include "UmapTest.moc"
