#include "core/metrics/FisherTest.h"
#include "core/metrics/WardTree.h"
#include "tests/core/metrics/Samples.h"

#include <set>

using namespace latentlens;
using namespace latentlens::test;

namespace {

using Clusters = std::set<std::set<int>>;

Clusters clustersOf(const WardTree &tree)
{
    Clusters clusters;
    for (const WardTree::Node &node : tree.nodes)
        clusters.emplace(tree.order.begin() + node.begin, tree.order.begin() + node.end);
    return clusters;
}

} // namespace

class SliceStatisticsTest : public QObject
{
    Q_OBJECT

private slots:
    void theLadyTastingTea()
    {
        const FisherTest test({{8, 4, 4}});
        VERIFY_NEAR(std::exp(-test.surprise(4)), 1.0 / 70, 1e-7);
        VERIFY_NEAR(std::exp(-test.surprise(3)), 17.0 / 70, 1e-7);
        QCOMPARE(test.surprise(0), 0.0F);
    }

    void strataAddUpAndAWholeClassSaysNothing()
    {
        // Each of the first two draws one of two items, and so its marked one with a chance of a half.
        const FisherTest test({{2, 1, 1}, {2, 1, 1}, {50, 20, 50}});
        VERIFY_NEAR(std::exp(-test.surprise(22)), 0.25, 1e-7);
        VERIFY_NEAR(std::exp(-test.surprise(21)), 0.75, 1e-7);
    }

    void countsFarInTheTailKeepTheirOrder()
    {
        const FisherTest test({{100'000, 10'000, 20'000}});
        QCOMPARE_GT(test.surprise(9000), test.surprise(8000));
        QCOMPARE_GT(test.surprise(8000), 100);
    }

    void theMidPCountsHalfOfTheLastTerm() { VERIFY_NEAR(midPOfAtMost(1, 3, 0.5), 1.0 / 8 + 3.0 / 16, 1e-12); }

    // Joining 5 to 0, 0.9 and 2 would add 12.2 to the scatter, and joining it to 9.5, which is farther, 10.1.
    void wardJoinsWhatAddsTheLeastScatter()
    {
        const RowMatrix points = matrixOf(1, {9.5F, 0, 5, 2, 0.9F});
        QCOMPARE(clustersOf(wardTree(points, firstRows(5), 10, RandomStream(0))),
                 (Clusters{{1, 4}, {1, 3, 4}, {0, 2}, {0, 1, 2, 3, 4}}));
    }

    void rowsBeyondTheLeavesJoinTheirClusters()
    {
        const Samples samples = blobs(900, 6, 3, 1, 30);
        const Clusters clusters = clustersOf(wardTree(samples.vectors, firstRows(900), 40, RandomStream(0)));
        std::array<std::set<int>, 3> classes;
        for (int row = 0; row < 900; ++row)
            classes.at(samples.labels[row]).insert(row);
        for (const std::set<int> &rows : classes)
            QVERIFY(clusters.contains(rows));
    }

    void equalRowsMakeATree()
    {
        QCOMPARE(wardTree(filledMatrix(30, 4, 1), firstRows(30), 20, RandomStream(0)).nodes.back().size(),
                 30);
    }
};

LATENTLENS_TEST(SliceStatisticsTest)
#include "SliceStatisticsTest.moc"
