#include "core/base/Parallel.h"
#include "tests/core/data/DataSupport.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// "train:path test:path", from the folder.
std::string splitsOf(const fs::path &folder)
{
    std::string text;
    for (const NamedPath &set : findSplits(folder))
        text += fmt::format("{}{}:{}", text.empty() ? "" : " ", set.name,
                            set.path.lexically_relative(folder).string());
    return text;
}

std::string splitsAmong(const std::vector<std::string> &images)
{
    const ScratchFolder folder;
    putImages(folder.path(), images);
    return splitsOf(folder.path());
}

class CancelAfter : public Progress
{
public:
    explicit CancelAfter(std::int64_t files)
        : m_files(files)
    {
    }

    void report(std::string_view /*stage*/, std::int64_t done, std::int64_t /*total*/) override
    {
        m_seen = done;
    }

    void checkpoint() override
    {
        if (m_seen >= m_files)
            throw Error::cancelled();
    }

private:
    std::int64_t m_files;
    std::atomic<std::int64_t> m_seen = 0;
};

constexpr std::string_view gtsrbHeader = "Filename;Width;Height;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2";

} // namespace

class FolderTest : public QObject
{
    Q_OBJECT

private slots:
    void classesAreNamesInNaturalOrderWithEmptyOnesKept()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"10/a.png", "2/deep/b.png", "Zebra/c.png", "ant/d.png"});
        fs::create_directory(folder / "100");
        const auto set = openDataset(folder.path());
        QCOMPARE(describe(*set), "10/a.png=10 2/deep/b.png=2 Zebra/c.png=Zebra ant/d.png=ant");
        QCOMPARE(set->info().labelNames, (std::vector<std::string>{"2", "10", "100", "ant", "Zebra"}));
        QVERIFY(!set->info().labelsAreIndices);
        QCOMPARE(imagesOf(set).file(1), folder / "2/deep/b.png");
    }

    void aClassHasOneNameOnEverySystem()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"cre\u0300me/a.png"});
        QCOMPARE(openDataset(folder.path())->info().labelNames, std::vector<std::string>{"cr\u00e8me"});
    }

    void litterIsNeverAClassOrASample()
    {
        const ScratchFolder folder;
        putImages(folder.path(),
                  {"cat/a.jpg", "dog/b.jpg", ".ipynb_checkpoints/a.jpg", "__MACOSX/cat/a.jpg", "@eaDir/a.jpg",
                   "cat/@eaDir/a.jpg", "cat/._a.jpg", "cat/.DS_Store", "cat/Thumbs.db", "cat/desktop.ini",
                   "cat/a.jpg~", "cat/a.jpg.bak", "cat/#a.jpg#", "cat/a.jpg:Zone.Identifier",
                   "$RECYCLE.BIN/a.jpg", "System Volume Information/a.jpg"});
        put(folder / "dog/notes.txt", "good dogs");
        put(folder / "LICENSE", "CC0");
        put(folder / "dog/c.heic", "ftyp");
        const auto set = openDataset(folder.path());
        QCOMPARE(describe(*set), "cat/a.jpg=cat dog/b.jpg=dog");
        QCOMPARE(set->info().labelNames.size(), 2);
        QCOMPARE(set->info().skipped.size(), 1);
        QCOMPARE(set->info().skipped[0].path, "dog/c.heic");
    }

    void linksAreFollowedButNotInCircles()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"set/cat/a.png", "elsewhere/b.png"});
        fs::create_directory_symlink("../elsewhere", folder / "set/dog");
        fs::create_directory_symlink(".", folder / "set/self");
        fs::create_directory_symlink("../..", folder / "set/cat/up");
        fs::create_symlink("gone", folder / "set/cat/broken.png");
        const auto set = openDataset(folder / "set");
        QCOMPARE(describe(*set), "cat/a.png=cat cat/broken.png=cat dog/b.png=dog");
        QCOMPARE(set->info().labelNames.size(), 2);
        VERIFY_CONTAINS(errorOf([&] { imagesOf(set).image(1); }), "no such file");
        QCOMPARE(set->contentHash(Progress::none()).size(), 64);
    }

    void flatFoldersAreUnlabelledAndWrappersAreEntered()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"flat/a.png", "flat/b.png", "yolo/images/a.png", "zip/pets/cat/a.png",
                                  "zip/pets/dog/b.png", "one/cat/a.png", "loose/cat/a.png", "loose/b.png"});
        put(folder / "yolo/labels/a.txt", "0 0.5 0.5 1 1");
        put(folder / "nothing/readme.md", "# Soon");
        QCOMPARE(describe(folder / "flat"), "a.png=- b.png=-");
        QCOMPARE(describe(folder / "yolo"), "images/a.png=-");
        QCOMPARE(describe(folder / "zip"), "cat/a.png=cat dog/b.png=dog");
        QCOMPARE(describe(folder / "one"), "cat/a.png=cat");
        QVERIFY(hasFinding(*openDataset(folder / "loose"), "images-outside-classes"));
        VERIFY_CONTAINS(describe(folder / "nothing"), "holds no images");
    }

    void splitsAreFoundUnderTheirUsualNames()
    {
        QCOMPARE(splitsAmong({"Test/a/1.png", "TRAINING/a/1.png", "valid/a/1.png"}),
                 "train:TRAINING val:valid test:Test");
        QCOMPARE(splitsAmong({"pets/train/a/1.png", "pets/Validation/a/1.png"}),
                 "train:pets/train val:pets/Validation");
        QCOMPARE(splitsAmong({"seg_train/a/1.png", "seg_test/a/1.png", "seg_pred/1.png"}),
                 "train:seg_train test:seg_test");
        QCOMPARE(splitsAmong({"bullet_train/1.png", "test_tube/1.png"}), "");
        QCOMPARE(splitsAmong({"train/1.png", "truck/1.png"}), "");
        QCOMPARE(splitsAmong({"train/a/1.png", "holdout/a/1.png"}), "train:train holdout:holdout");
        QCOMPARE(splitsAmong({"train/a/1.png", "train/b/1.png", "test/a/1.png", "night/a/1.png",
                              "night/b/1.png", "docs/img/1.png"}),
                 "train:train test:test night:night");

        const ScratchFolder folder;
        putImages(folder.path(), {"train/a/1.png", "test/a/1.png"});
        VERIFY_CONTAINS(describe(folder.path()), "several sets");
    }

    void splitsAreFoundAmongFiles()
    {
        const ScratchFolder folder;
        for (const char *name : {"idx/0", "idx/1"}) {
            fs::create_directories(folder / "idx");
            fs::copy(fixturePath("data-arrays/pairs") / fs::path(name).filename(), folder / "idx");
        }
        QCOMPARE(splitsOf(folder / "idx"), "train:train-images-idx3-ubyte test:t10k-images-idx3-ubyte.gz");
        for (const char *name : {"svhn/train_32x32.mat", "svhn/test_32x32.mat", "svhn/extra_32x32.mat"})
            put(folder / name, readFile(fixturePath("data-arrays/other/svhn.mat")));
        QCOMPARE(splitsOf(folder / "svhn"), "train:train_32x32.mat test:test_32x32.mat");
    }

    void aHeldOutTableComesBeforeItsFolder()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"train/a/1.png", "train/b/1.png", "holdout/a/2.png"});
        put(folder / "train.csv", "file,label\ntrain/a/1.png,a\ntrain/b/1.png,b\n");
        put(folder / "holdout.csv", "file,label\nholdout/a/2.png,a\n");
        QCOMPARE(splitsOf(folder.path()), "train:train.csv holdout:holdout.csv");
    }

    void theFilesOfASetAreListedWhereverTheyLie()
    {
        const ScratchFolder folder;
        const auto listed = [&](const char *path) {
            std::set<std::string> names;
            for (const fs::path &file : filesOfSet(folder / path))
                names.insert(fs::weakly_canonical(file).lexically_relative(fs::canonical(folder.path())));
            return fmt::format("{}", fmt::join(names, " "));
        };
        putImages(folder.path(), {"flat/a.png", "images/b.png"});
        put(folder / "flat/labels.csv", "file,label\na.png,cat\n");
        put(folder / "lists/t.csv", "file,label\n../images/b.png,cat\n");
        put(folder / "vectors/tensors.tsv", "1\t0.5\n");
        put(folder / "vectors/metadata.tsv", "cat\n");
        QCOMPARE(listed("flat"), "flat/a.png flat/labels.csv");
        QCOMPARE(listed("lists/t.csv"), "images/b.png lists/t.csv");
        QCOMPARE(listed("vectors"), "vectors/metadata.tsv vectors/tensors.tsv");
        fs::copy(fixturePath("data-arrays/pairs/0"), folder / "idx");
        QCOMPARE(filesOfSet(folder / "idx").size(), 2);
        fs::remove(folder / "images/b.png");
        QCOMPARE(listed("lists/t.csv"), "lists/t.csv");
    }

    void gtsrbsOfficialLayoutGivesNumberedClasses()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"Final_Training/Images/00000/00000.ppm",
                                  "Final_Training/Images/00012/00000.ppm", "Final_Test/Images/00000.ppm"});
        put(folder / "Final_Training/Images/00000/GT-00000.csv",
            fmt::format("{};ClassId\n00000.ppm;29;30;5;6;24;25;0\n", gtsrbHeader));
        put(folder / "Final_Training/Images/00012/GT-00012.csv",
            fmt::format("{};ClassId\n00000.ppm;29;30;5;6;24;25;12\n", gtsrbHeader));
        put(folder / "Final_Test/Images/GT-final_test.test.csv",
            fmt::format("{}\n00000.ppm;53;54;6;5;48;49\n", gtsrbHeader));
        put(folder / "GT-final_test.csv",
            fmt::format("{};ClassId\n00000.ppm;53;54;6;5;48;49;12\n", gtsrbHeader));
        QCOMPARE(splitsOf(folder.path()), "train:Final_Training test:GT-final_test.csv");
        QCOMPARE(describe(folder / "Final_Training"), "00000/00000.ppm=0 00012/00000.ppm=12");
        QVERIFY(openDataset(folder / "Final_Training/Images")->info().labelsAreIndices);
        QCOMPARE(describe(folder / "GT-final_test.csv"), "Final_Test/Images/00000.ppm=12");
        QCOMPARE(describe(folder / "Final_Test/Images"), "00000.ppm=12");
        QCOMPARE(describe(folder / "Final_Test/Images/GT-final_test.test.csv"), "00000.ppm=-");
    }

    void kagglesLayoutsUseTheirTables()
    {
        const ScratchFolder folder;
        putImages(folder.path(),
                  {"signs/Train/20/a.png", "signs/Test/a.png", "signs/Meta/20.png", "cifar/train/1.png",
                   "cifar/train/2.png", "cifar/test/1.png", "cifar/test/2.png"});
        const std::string header = "Width,Height,Roi.X1,Roi.Y1,Roi.X2,Roi.Y2,ClassId,Path\n";
        put(folder / "signs/Train.csv", header + "27,26,5,5,22,20,20,Train/20/a.png\n");
        put(folder / "signs/Test.csv", header + "53,54,6,5,48,49,16,Test/a.png\n");
        QCOMPARE(splitsOf(folder / "signs"), "train:Train.csv test:Test.csv");
        QCOMPARE(describe(folder / "signs/Train.csv"), "Train/20/a.png=20");
        put(folder / "cifar/trainLabels.csv", "id,label\n1,frog\n2,truck\n");
        QCOMPARE(describe(folder / "cifar/trainLabels.csv"), "train/1.png=frog train/2.png=truck");
        put(folder / "cifar/labels.csv", "id,label\n1,frog\n2,truck\n");
        VERIFY_CONTAINS(describe(folder / "cifar/labels.csv"), "fit the images in both");
    }

    void aFolderWithOneTableUsesIt()
    {
        const ScratchFolder folder;
        putImages(folder.path(),
                  {"flat/a.png", "flat/b.png", "flat/c.png", "classes/cat/a.png", "classes/dog/b.png"});
        put(folder / "flat/answers.csv", "a.png,cat\nb.png,dog\n");
        QCOMPARE(describe(folder / "flat"), "a.png=cat b.png=dog");
        QCOMPARE(openDataset(folder / "flat")->info().skipped.at(0).path, "c.png");
        put(folder / "flat/older.csv", "a.png,dog\nb.png,dog\n");
        VERIFY_CONTAINS(describe(folder / "flat"), "Both answers.csv and older.csv");
        put(folder / "classes/to-check.csv", "file,label\ncat/a.png,fox\n");
        QCOMPARE(describe(folder / "classes"), "cat/a.png=cat dog/b.png=dog");
    }

    void theHashCoversContentButNotPlaceOrThreads()
    {
        const ScratchFolder folder;
        for (int image = 0; image < 200; ++image)
            putImages(folder / "a", {fmt::format("{}/{}.pgm", image % 3, image)});
        fs::copy(folder / "a", folder / "b", fs::copy_options::recursive);
        const auto hashOf = [&](const char *name, int threads) {
            setThreadBudget(threads);
            return openDataset(folder / name)->contentHash(Progress::none());
        };
        QCOMPARE(hashOf("a", 1), hashOf("b", 3));
        put(folder / "b/1/199.pgm", "P5 1 1 255\ny");
        QCOMPARE_NE(hashOf("a", 0), hashOf("b", 0));
    }

    void listingReportsAndCanBeCancelled()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"a/0.png"});
        for (int image = 1; image < 9000; ++image)
            fs::create_hard_link(folder / "a/0.png", folder / fmt::format("a/{}.png", image));
        CancelAfter progress(4000);
        QCOMPARE(errorOf([&] { openDataset(folder.path(), progress); }), "Cancelled.");
        QCOMPARE(openDataset(folder.path())->size(), 9000);
    }
};

LATENTLENS_TEST(FolderTest)
#include "FolderTest.moc"
