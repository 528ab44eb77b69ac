#include "core/base/Installation.h"
#include "core/data/ArrayFiles.h"
#include "core/data/images/ImageFiles.h"
#include "tests/core/data/DataSupport.h"

#include <sys/resource.h>

#include <csignal>

using namespace latentlens;
using namespace latentlens::test;

namespace {

using namespace std::string_literals;

fs::path fixture(const fs::path &relative)
{
    return fixturePath("data-arrays" / relative);
}

/// Against the formula of make_arrays.py.
int wrongPixels(const ImageDataset &set)
{
    int wrong = 0;
    for (int n = 0; n < set.size(); ++n) {
        const cv::Mat image = toEightBit(set.image(n).pixels);
        for (int y = 0; y < image.rows; ++y) {
            for (int at = 0; at < image.cols * image.channels(); ++at)
                wrong += image.ptr(y)[at] !=
                         (37 * n + 11 * y + 5 * (at / image.channels()) + 83 * (at % image.channels())) % 256;
        }
    }
    return wrong;
}

std::string idxHeader(std::initializer_list<std::uint32_t> sides)
{
    std::string header = "\0\0\x08"s + char(sides.size());
    for (const std::uint32_t side : sides)
        header += {char(side >> 24), char(side >> 16), char(side >> 8), char(side)};
    return header;
}

std::string gzipped(const std::string &bytes)
{
    const ScratchFolder folder;
    put(folder / "a", bytes);
    runProcess("gzip", {folder / "a"});
    return readFile(folder / "a.gz");
}

std::int64_t residentKilobytes()
{
    QFile status("/proc/self/statm");
    return status.open(QFile::ReadOnly) ? status.readAll().split(' ')[1].toLongLong() * 4 : -1;
}

} // namespace

class ArrayTest : public QObject
{
    Q_OBJECT

private slots:
    void imagesAreTheSameInEveryForm_data()
    {
        QTest::addColumn<QString>("path");
        for (const char *folder : {"images", "pairs"}) {
            for (const fs::path &path : filesOf(fixture(folder)))
                QTest::newRow(path.filename().c_str()) << path.c_str();
        }
    }

    void imagesAreTheSameInEveryForm()
    {
        QFETCH(QString, path);
        QCOMPARE(describe(path.toStdString()), "0=2 1=0 2=1 3=2 4=0");
        const auto set = openDataset(path.toStdString());
        const int channels = path.contains("/grey") || path.contains("/pairs/") ? 1 : 3;
        QVERIFY(set->info().imageShape ==
                (path.contains("/cifar") ? ImageShape{3, 32, 32} : ImageShape{channels, 6, 7}));
        QCOMPARE(imagesOf(set).image(4).pixels.cols, set->info().imageShape.width);
        QCOMPARE(wrongPixels(imagesOf(set)), 0);
        QVERIFY(set->info().labelsAreIndices);
    }

    void vectorsAreTheSameInEveryForm()
    {
        const std::vector<fs::path> files = filesOf(fixture("vectors"));
        for (const fs::path &file : files) {
            QCOMPARE(describe(file),
                     "0=2(0,2,4)>2 1=0(6,8,10)>1 2=1(12,14,16)>1 3=2(18,20,22)>0 4=0(24,26,28)>0");
            QCOMPARE(openDataset(file)->contentHash(Progress::none()),
                     openDataset(files[0])->contentHash(Progress::none()));
        }
    }

    void rowsThatAreNotFiniteAreLeftOutAndCounted()
    {
        const auto set = openDataset(fixture("other/holes.npz"));
        QCOMPARE(describe(*set), "0=2(0,2,4)>2 2=1(12,14,16)>1 4=0(24,26,28)>0");
        QCOMPARE(set->info().skipped.size(), 2);
        QCOMPARE(set->info().skipped[1].path, "3");
        QVERIFY(hasFinding(*set, "rows-not-finite"));

        const auto images = openDataset(fixture("other/spoilt.npz"));
        VERIFY_CONTAINS(errorOf([&] { imagesOf(images).image(1); }), "Image 1 holds NaN");
        QCOMPARE(errorOf([&] { imagesOf(images).image(2); }), "no error");
    }

    void textLabelsAreNames()
    {
        const auto set = openDataset(fixture("other/names.npz"));
        VERIFY_CONTAINS(describe(*set), "0=猫(0,2,4)>猫 1=crème(6,8,10)>crème");
        QVERIFY(!set->info().labelsAreIndices);
    }

    void svhnsTenIsZero()
    {
        const auto set = openDataset(fixture("other/svhn.mat"));
        QCOMPARE(describe(*set), "0=0 1=1 2=9 3=0 4=2");
        QCOMPARE(wrongPixels(imagesOf(set)), 0);
    }

    void anArchiveMayHoldSeveralSplits()
    {
        const std::vector<NamedPath> splits = findSplits(fixture("other/splits.npz"));
        QCOMPARE(splits.size(), 2);
        QCOMPARE(openDataset(splits[0].path)->size(), 5);
        QCOMPARE(describe(splits[1].path), "0=2 1=0");
        VERIFY_CONTAINS(describe(fixture("other/splits.npz")), "several sets");
    }

    void cifarBatchesMakeOneSet()
    {
        const ScratchFolder folder;
        const std::string records = readFile(fixture("images/cifar10.bin"));
        put(folder / "data_batch_2.bin", records.substr(0, 2 * 3073));
        put(folder / "data_batch_10.bin.gz", gzipped(records.substr(2 * 3073)));
        put(folder / "test_batch.bin", records.substr(0, 3073));
        put(folder / "batches.meta.txt", "airplane\nautomobile\nbird\n\n");
        const std::vector<NamedPath> splits = findSplits(folder.path());
        QCOMPARE(splits.size(), 2);
        const auto train = openDataset(splits[0].path);
        QCOMPARE(describe(*train), "0=2 1=0 2=1 3=2 4=0");
        QCOMPARE(wrongPixels(imagesOf(train)), 0);
        QCOMPARE(train->info().classNames, (std::vector<std::string>{"airplane", "automobile", "bird"}));
        QCOMPARE(describe(splits[1].path), "0=2");
    }

    void whatIsAmbiguousOrWrongIsRefused()
    {
        for (const auto &[name, cause] : std::initializer_list<std::pair<std::string, const char *>>{
                 {"few-labels", "4 labels for 5 samples"},
                 {"normalised", "neither 0..1 nor 0..255"},
                 {"sixteen", "neither 0..1 nor 0..255"},
                 {"either-order", "first or last"},
                 {"soft", "not one-hot"},
                 {"fraction", "2.5 is not a class"},
                 {"objects", "pickled"},
                 {"complex", "<c16"},
                 {"two-arrays", "not clear which"},
                 {"all-nan", "Every vector"},
                 {"wide", "the limit is 65,536"},
                 {"none", "no samples"},
                 {"mixed", "predictions are numbers"}})
            VERIFY_CONTAINS(describe(fixture("other/" + name + ".npz")), cause);
    }

    void cutOffAndDamagedFilesAreRefused()
    {
        const ScratchFolder folder;
        for (const char *name :
             {"images/nhwc.npz", "images/cifar10.bin", "images/cifar10-gzip.wrong", "images/matlab-True.mat",
              "images/matlab-False.mat", "pairs/0/train-images-idx3-ubyte",
              "pairs/1/t10k-images-idx3-ubyte.gz", "pairs/test/test.npy"}) {
            const std::string whole = readFile(fixture(name));
            put(folder / "cut", whole.substr(0, whole.size() - 9));
            VERIFY_CONTAINS(describe(folder / "cut"), "cut off");
        }
        for (const char *name : {"images/nhwc.npz", "images/compressed-one-hot.npz", "other/svhn.mat"}) {
            std::string bytes = readFile(fixture(name));
            bytes[300] ^= 0x55;
            put(folder / "flipped", bytes);
            VERIFY_CONTAINS(describe(folder / "flipped"), "damaged");
        }
        put(folder / "empty", "");
        VERIFY_CONTAINS(describe(folder / "empty"), "is empty");
        VERIFY_CONTAINS(describe(folder / "missing"), "no such file");
        put(folder / "data_batch_1", "\x80\x02}q\x01(U\x04");
        VERIFY_CONTAINS(describe(folder / "data_batch_1"), "binary version");
        VERIFY_CONTAINS(describe(fixture("pairs/0/train-labels-idx1-ubyte")), "Give the file of the images");
    }

    void hugeHeadersAndBombsAreRefused()
    {
        const ScratchFolder folder;
        put(folder / "a", idxHeader({4'000'000'000, 28, 28}));
        VERIFY_CONTAINS(describe(folder / "a"), "limit for one set is 100,000,000");
        put(folder / "a", idxHeader({1, 20'000, 20'000}));
        VERIFY_CONTAINS(describe(folder / "a"), "limit is 200,000,000 pixels");
        put(folder / "a", idxHeader({90'000'000, 2'000, 2'000}));
        VERIFY_CONTAINS(describe(folder / "a"), "cut off");
        // The damage at the end would be reported if unpacking went on to it.
        put(folder / "a", gzipped(idxHeader({2, 28, 28}) + std::string(4'000'000, '\0')) + "damage");
        VERIFY_CONTAINS(describe(folder / "a"), "more than the 1,568 bytes");
    }

    void unpackedImagesStayOutOfMemoryAndLeaveNoFile()
    {
        const ScratchFolder folder;
        std::string members = gzipped(idxHeader({64, 1000, 1000}));
        const std::string image = gzipped(std::string(1'000'000, 'x'));
        for (int count = 0; count < 64; ++count)
            members += image;
        put(folder / "images.gz", members);
        const std::int64_t before = residentKilobytes();
        const auto set = openDataset(folder / "images.gz");
        QCOMPARE(imagesOf(set).image(63).pixels.at<uchar>(999, 999), 'x');
        QCOMPARE_LT(residentKilobytes() - before, 16'000);
        QVERIFY(fs::is_empty(userCacheFolder()));
        QVERIFY(hasFinding(*set, "labels-not-found"));

        rlimit original{};
        ::getrlimit(RLIMIT_FSIZE, &original);
        const rlimit small{2'000'000, original.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        ::setrlimit(RLIMIT_FSIZE, &small);
        const std::string whenFull = describe(folder / "images.gz");
        ::setrlimit(RLIMIT_FSIZE, &original);
        QVERIFY2(whenFull.contains("The disk is full"), whenFull.c_str());
    }

    void theHashFollowsPixelsAndLabelsButNotPacking()
    {
        const auto hashOf = [](const fs::path &path) {
            return openDataset(path)->contentHash(Progress::none());
        };
        const std::string original = hashOf(fixture("pairs/0"));
        QCOMPARE(hashOf(fixture("pairs/1")), original);
        for (const char *name : {"train-images-idx3-ubyte", "train-labels-idx1-ubyte"}) {
            const ScratchFolder folder;
            fs::copy(fixture("pairs/0"), folder.path());
            std::string bytes = readFile(folder / name);
            bytes.back() ^= 1;
            put(folder / name, bytes);
            QCOMPARE_NE(hashOf(folder.path()), original);
        }
    }

    void numpyReadsWhatIsWritten()
    {
        const ScratchFolder folder;
        const RowMatrix matrix{{1, 2, 3}, {4, 5, 6.5}};
        const std::vector<std::int64_t> labels = {7, -1};
        writeNpy(folder / "a.npy", arrayView(matrix));
        writeNpy(folder / "b.npy", arrayView(std::span(labels)));
        const std::vector<NamedArray> arrays = {{"latents", arrayView(matrix)},
                                                {"labels", arrayView(std::span(labels))},
                                                {"none", arrayView(std::span<const std::uint8_t>())}};
        writeNpz(folder / "c.npz", arrays);
        const ProcessResult python = runProcess(
            pythonProgram(),
            {"-c",
             "import sys, numpy as n; z = n.load(sys.argv[2]); "
             "print(n.load(sys.argv[1]).tolist(), z['latents'][1, 2], z['labels'].tolist(), z['none'].shape)",
             folder / "a.npy", folder / "c.npz"});
        QCOMPARE(python.out + python.err, "[[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]] 6.5 [7, -1] (0,)\n");
        QVERIFY(readNpyMatrix(folder / "a.npy") == matrix);
        QCOMPARE(readNpyVector<std::int64_t>(folder / "b.npy"), labels);
        QCOMPARE(describe(folder / "c.npz"), "0=7(1,2,3) 1=-(4,5,6.5)");
        VERIFY_CONTAINS(errorOf([&] { readNpyVector<float>(folder / "b.npy"); }), "<i8");
    }
};

LATENTLENS_TEST(ArrayTest)
#include "ArrayTest.moc"
