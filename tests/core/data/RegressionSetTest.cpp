#include "core/data/RegressionSet.h"
#include "tests/core/data/DataSupport.h"

#include <fmt/format.h>

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// "key=target key=target unit", or the error.
std::string setAt(const fs::path &path)
{
    std::string text;
    const std::string error = errorOf([&] {
        const RegressionSet set = openRegressionSet(path);
        for (std::int64_t sample = 0; sample < set.images->size(); ++sample)
            text += fmt::format("{}={} ", set.images->key(sample), set.targets[sample]);
        text += std::array{"rad", "deg", "norm"}[int(set.likelyUnit)];
        text += set.leftIsPositive ? " left" : "";
    });
    return text.empty() ? error : text;
}

std::string logOf(std::string_view text)
{
    const ScratchFolder folder;
    putImages(folder / "drive/IMG",
              {"1479425441182877835.jpg", "1479425441232704425.jpg", "c1.jpg", "c2.jpg"});
    put(folder / "drive/log.csv", text);
    return setAt(folder / "drive/log.csv");
}

} // namespace

class RegressionSetTest : public QObject
{
    Q_OBJECT

private slots:
    void simulatorLogs()
    {
        const std::string expected = "IMG/c1.jpg=0 IMG/c2.jpg=-0.25 norm";
        QCOMPARE(logOf("C:\\Users\\A B\\one\\IMG\\c1.jpg, C:\\IMG\\l1.jpg, C:\\IMG\\r1.jpg,0,0,0,1.4E-06\r\n"
                       "D:\\two\\IMG\\c2.jpg, D:\\IMG\\l2.jpg, D:\\IMG\\r2.jpg,-2.5E-01,1,0,30.1\r\n"),
                 expected);
        QCOMPARE(logOf("\xef\xbb\xbf"
                       "center,left,right,steering,throttle,brake,speed\n"
                       "IMG/c1.jpg, IMG/l1.jpg, IMG/r1.jpg, 0, 0, 0, 22\n"
                       "IMG/c2.jpg, IMG/l2.jpg, IMG/r2.jpg, -0.25, 0.9, 0, 22\n"),
                 expected);
        QCOMPARE(logOf("/gone/IMG/c1.jpg;;;0;0;0;1\n/gone/IMG/c2.jpg;;;-0,25;1;0;30,1\n"), expected);
    }

    void decimalCommasBetweenCommasAreRefused()
    {
        VERIFY_CONTAINS(logOf("c1.jpg,l1.jpg,r1.jpg,0,25,1,0,30,1\nc2.jpg,l2.jpg,r2.jpg,-0,5,1,0,30,2\n"),
                        "decimal commas");
    }

    void aValueThatDecidesTheUnitIsNamed()
    {
        const ScratchFolder folder;
        putImages(folder / "IMG", {"c1.jpg", "c2.jpg"});
        put(folder / "log.csv", "frame_id,steering_angle\nc1,0.01\nc2,-99\n");
        VERIFY_CONTAINS(openRegressionSet(folder / "log.csv").images->info().findings.back().message,
                        "c2.jpg has -99");
    }

    void aStrayValueDoesNotDecideTheUnit()
    {
        const ScratchFolder folder;
        std::string rows = "0.jpg,99\n";
        for (int frame = 1; frame < 30; ++frame) {
            putImages(folder.path(), {"0.jpg", fmt::format("{}.jpg", frame)});
            rows += fmt::format("{}.jpg,0.25\n", frame);
        }
        put(folder / "log.csv", "file,angle\n" + rows);
        VERIFY_CONTAINS(setAt(folder / "log.csv"), "could be radians, but 0.jpg has 99");
        put(folder / "log.csv", "file,angle_deg\n" + rows);
        QVERIFY(setAt(folder / "log.csv").ends_with(" deg"));
    }

    void aSplitColumnGivesSeveralSets()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"a.png", "b.png"});
        put(folder / "log.csv", "file,angle,split\na.png,0.5,train\nb.png,0.25,holdout\n");
        VERIFY_CONTAINS(setAt(folder / "log.csv"), "log.csv/holdout");
        QCOMPARE(setAt(folder / "log.csv/holdout"), "b.png=0.25 rad");
    }

    void challengeTables()
    {
        QCOMPARE(
            logOf(
                "frame_id,steering_angle,public\n1479425441182877835,-0.5,0\n1479425441232704425,0.125,1\n"),
            "IMG/1479425441182877835.jpg=-0.5 IMG/1479425441232704425.jpg=0.125 rad left");
        QCOMPARE(logOf("timestamp,frame_id,filename,angle,torque,speed\n"
                       "1,left_camera,IMG/c1.jpg,0.5,0.1,20\n2,center_camera,IMG/c2.jpg,0.25,0.1,20\n"),
                 "IMG/c2.jpg=0.25 rad left");
    }

    void lists()
    {
        QCOMPARE(logOf("c2.jpg 90.5\nc1.jpg -1\n"), "IMG/c2.jpg=90.5 IMG/c1.jpg=-1 deg");
        QCOMPARE(logOf("c1.jpg 0.000000,2018-07-01 17:09:44:912\nc2.jpg -20.5,2018-07-01 17:09:44:972\n"),
                 "IMG/c1.jpg=0 IMG/c2.jpg=-20.5 deg");
        QCOMPARE(logOf("speed\timage\tAngle (deg)\n3.5\tc1.jpg\t1.5\n4.5\tc2.jpg\t2\n"),
                 "IMG/c1.jpg=1.5 IMG/c2.jpg=2 deg");
    }

    void rowsThatCannotBeUsedAreListed()
    {
        const ScratchFolder folder;
        putImages(folder.path(), {"a.png", "b.png", "c.png"});
        put(folder / "log.csv", "file,target\na.png,1.5\nb.png,NaN\nc.png,2\ngone.png,3\na.png,1.50\n");
        const RegressionSet set = openRegressionSet(folder.path());
        QCOMPARE(set.targets, (std::vector{1.5, 2.0}));
        QCOMPARE(set.images->info().skipped.size(), 2U);
        QVERIFY(hasFinding(*set.images, "missing-targets") && hasFinding(*set.images, "images-not-found"));

        put(folder / "other.csv", "file,target\na.png,1.5\nc.png,2.5\n");
        QVERIFY(openRegressionSet(folder / "other.csv").contentHash() != set.contentHash());
        VERIFY_CONTAINS(setAt(folder.path()), "Give the path of the table itself");
    }

    void unclearTablesAreRefused()
    {
        VERIFY_CONTAINS(logOf("c1.jpg,0.5,20.5\nc2.jpg,0.25,21.5\n"), "column 2 or 3");
        VERIFY_CONTAINS(logOf("file,angle\nc1.jpg,0.5\nc2.jpg,left\n"), "Line 3");
        VERIFY_CONTAINS(logOf("file,angle\nc1.jpg,0.5\nc2.jpg,inf\n"), "Line 3");
        VERIFY_CONTAINS(logOf("file,angle\nc1.jpg,0.5\nc1.jpg,0.6\n"), "one row for each image");
        VERIFY_CONTAINS(logOf("file,angle\nx1.jpg,0.5\nx2.jpg,0.6\n"), "None of the images");
    }
};

LATENTLENS_TEST(RegressionSetTest)
#include "RegressionSetTest.moc"
