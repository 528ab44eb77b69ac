#include "tests/core/data/DataSupport.h"

#include <opencv2/core.hpp>

using namespace latentlens;
using namespace latentlens::test;

namespace {

std::vector<int> classCounts(const Dataset &set)
{
    std::vector<int> counts(set.info().labelNames.size());
    for (std::int64_t sample = 0; sample < set.size(); ++sample)
        ++counts.at(set.label(sample));
    return counts;
}

} // namespace

class DataReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void mnistHasItsPublishedCountsAndMean()
    {
        const std::vector<NamedPath> splits = findSplits(referencePath("mnist"));
        QCOMPARE(splits.size(), 2);
        QCOMPARE(classCounts(*openDataset(splits[1].path)),
                 (std::vector{980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009}));
        const auto train = openDataset(splits[0].path);
        double sum = 0;
        for (int sample = 0; sample < train->size(); ++sample)
            sum += cv::mean(imagesOf(train).image(sample).pixels)[0];
        VERIFY_NEAR(sum / 255 / 60'000, 0.1307, 5e-5);
    }

    void cifarStartsWithItsFrog()
    {
        const std::vector<NamedPath> splits = findSplits(referencePath("cifar10"));
        QCOMPARE(splits.size(), 2);
        const auto train = openDataset(splits[0].path);
        QCOMPARE(train->size(), 2000);
        QVERIFY(describe(*train).starts_with("0=6 1=9 2=9 3=4 4=1 "));
        QVERIFY(imagesOf(train).image(0).pixels.at<cv::Vec3b>(0, 0) == cv::Vec3b(59, 62, 63));
    }

    void gtsrbOpensFromItsTopFolder()
    {
        const ScratchFolder folder;
        QCOMPARE(
            runProcess("tar", {"xf", referencePath("gtsrb/gtsrb_32px_subset.tar.xz"), "-C", folder.path()})
                .status,
            0);
        const std::vector<NamedPath> splits = findSplits(folder.path());
        QCOMPARE(splits.size(), 2);
        const auto train = openDataset(splits[0].path);
        const auto test = openDataset(splits[1].path);
        QCOMPARE(train->size(), 3921);
        QCOMPARE(test->size(), 3158);
        QCOMPARE(train->info().labelNames.size(), 43);
        QCOMPARE(test->info().labelNames, train->info().labelNames);
        QCOMPARE(test->label(0), 16);
        QVERIFY(train->info().skipped.empty() && test->info().skipped.empty());
    }
};

LATENTLENS_TEST(DataReferenceTest)
#include "DataReferenceTest.moc"
