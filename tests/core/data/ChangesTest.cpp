#include "core/data/ArrayFiles.h"
#include "core/data/readers/CasePack.h"
#include "tests/core/data/DataSupport.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// Any other kind of error would only skip a sample.
bool stopsTheRun(const std::function<void()> &read)
{
    try {
        read();
    } catch (const Error &error) {
        return error.kind() == Error::Kind::Storage && error.cause().contains("changed during the run");
    }
    return false;
}

} // namespace

class ChangesTest : public QObject
{
    Q_OBJECT

private slots:
    void aSetGivesTheSameBytesOrStops_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("file");
        QTest::addColumn<bool>("isCut");
        for (const bool isCut : {false, true}) {
            QTest::addRow("files %d", isCut) << "set" << "set/cat/b.pgm" << isCut;
            QTest::addRow("array %d", isCut) << "images.npy" << "images.npy" << isCut;
            QTest::addRow("cases %d", isCut) << "cases" << "cases" << isCut;
        }
    }

    void aSetGivesTheSameBytesOrStops()
    {
        QFETCH(QString, path);
        QFETCH(QString, file);
        QFETCH(bool, isCut);
        const ScratchFolder folder;
        putImages(folder / "set", {"cat/a.pgm", "cat/b.pgm"});
        const std::vector<std::byte> pixels(3200, std::byte(7));
        writeNpy(folder / "images.npy", {"|u1", {2, 40, 40}, pixels});
        const std::string record = casePackRecord(cv::Mat(40, 40, CV_8U, cv::Scalar(7)), 0);
        put(folder / "cases", casePackHeader(std::vector<std::string>{"cat"}) + record + record);
        const fs::path changing = folder / file.toStdString();
        const std::string whole = readFile(changing);
        const std::string changed = whole.substr(0, whole.size() - 1) + (isCut ? "" : "!");

        const auto hashedFirst = openDataset(folder / path.toStdString());
        const auto decodedFirst = openDataset(folder / path.toStdString());
        const std::string hash = hashedFirst->contentHash(Progress::none());
        imagesOf(decodedFirst).image(1);
        put(changing, changed);
        imagesOf(hashedFirst).image(0);
        QVERIFY(stopsTheRun([&] { imagesOf(hashedFirst).image(1); }));
        QVERIFY(stopsTheRun([&] { decodedFirst->contentHash(Progress::none()); }));

        const auto putBack = isCut ? nullptr : openDataset(folder / path.toStdString());
        if (putBack)
            imagesOf(putBack).image(1);
        put(changing, whole);
        QVERIFY(!putBack || stopsTheRun([&] { putBack->contentHash(Progress::none()); }));
        QCOMPARE(decodedFirst->contentHash(Progress::none()), hash);
    }

    void aFileThatComesOrGoesStopsTheRun()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"cat/a.pgm"});
        const auto going = openDataset(folder.path());
        const auto coming = openDataset(folder.path());
        going->contentHash(Progress::none());
        fs::remove(folder / "cat/a.pgm");
        QVERIFY(stopsTheRun([&] { imagesOf(going).image(0); }));
        coming->contentHash(Progress::none());
        VERIFY_CONTAINS(errorOf([&] { imagesOf(coming).image(0); }), "no such file");
        putImages(folder.path(), {"cat/a.pgm"});
        QVERIFY(stopsTheRun([&] { imagesOf(coming).image(0); }));
    }
};

LATENTLENS_TEST(ChangesTest)
#include "ChangesTest.moc"
