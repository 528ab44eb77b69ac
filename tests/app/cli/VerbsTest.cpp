#include "core/base/Files.h"
#include "core/base/Text.h"
#include "tests/app/Cli.h"

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

class VerbsTest : public QObject
{
    Q_OBJECT

private slots:
    void initTestCase()
    {
        m_scores = cliJson(Words{"analyze"} + project() + sampleInputs());
        m_expected = parseJson(readFile(input("sample.json")));
    }

    void exportedVectorsAndImagesGiveTheSameScores()
    {
        for (const char *set : {"train", "test"})
            cliJson(Words{"export", "--set", set, "--format", "npz", "--out", m_folder / set} + project());
        const QJsonValue vectors =
            cliJson({"analyze", "--train", m_folder / "train", "--test", m_folder / "test"})["sets"]["test"];
        QCOMPARE(vectors["lscd"], m_scores["sets"]["test"]["lscd"]);
        QCOMPARE(vectors["accuracy"], m_scores["sets"]["test"]["accuracy"]);

        fs::create_directory(m_folder / "images");
        for (const char *out : {"images", "new/"})
            cliJson(Words{"export", "--set", "test", "--format", "folders", "--out", m_folder / out} +
                    project());
        QVERIFY(fs::exists(m_folder / "new/Shirt"));
        const QJsonValue again =
            cliJson(Words{"analyze", "--set", "again=" + (m_folder / "images").string()} +
                    sampleInputs())["sets"]["again"];
        VERIFY_NEAR(again["lscd"].toDouble(), vectors["lscd"].toDouble(), 1e-5);
        VERIFY_CONTAINS(
            refusal(Words{"export", "--format", "folders", "--out", m_folder / "images"} + project()),
            "not an empty folder");
    }

    void aTestOrderComesWithItsApfd()
    {
        const Words words = Words{"export", "--set", "test", "--out", m_folder / "order.csv"} + project();
        VERIFY_NEAR(cliJson(words + Words{"--order-by", "gini"})["apfd"].toDouble(),
                    m_expected["gini_apfd"].toDouble(), 1e-4);
        const std::vector lines = split(readFile(m_folder / "order.csv"), '\n');
        QCOMPARE(lines[0], "set,sample,label,prediction,distance,overlap,gini,margin,tags");
        QVERIFY(parseNumber(split(lines[1], ',')[6]) > parseNumber(split(lines[100], ',')[6]));
        QCOMPARE(cliJson(Words{"export", "--order-by", "gini", "--out", m_folder / "all.csv"} +
                         project())["count"],
                 4000);
        QCOMPARE(cliJson(words + Words{"--errors"})["count"], m_expected["errors"]);
        QVERIFY(cliJson(words + Words{"--order-by", "distance"})["apfd"].isNull());
    }

    void tagsChooseWhatIsExported()
    {
        cliJson(Words{"tag", "--name", "odd", "--sample", "3", "--sample", "5"} + project());
        const QJsonValue left =
            cliJson(Words{"tag", "--name", "odd", "--sample", "3", "--remove"} + project());
        QCOMPARE(left["tags"]["odd"]["test"], QJsonArray{"5"});
        QCOMPARE(cliJson(Words{"export", "--tag", "odd", "--out", m_folder / "odd.csv"} + project())["count"],
                 1);
        VERIFY_CONTAINS(readFile(m_folder / "odd.csv"), "\ntest,5,");
        VERIFY_CONTAINS(refusal(Words{"tag", "--name", "odd", "--sample", "4000"} + project()),
                        "no sample \"4000\"");
    }

    void aTagDoesNotPassToAnotherSampleWithItsKey()
    {
        const ScratchFolder folder;
        const auto tagged = [&](const std::string &test) {
            cliJson({"analyze", "--project", folder.path(), "--train", input("worked-train.npz"), "--test",
                     input(test)});
            return cliJson({"tag", "--project", folder.path()})["tags"]["odd"]["test"].toArray();
        };
        tagged("worked-test.npz");
        cliJson({"tag", "--project", folder.path(), "--name", "odd", "--sample", "1"});
        QCOMPARE(tagged("worked-train.npz"), QJsonArray());
        QCOMPARE(tagged("worked-test.npz"), QJsonArray{"1"});
    }

    void leaksAreExportedAndTheProjectIsNotOverwritten()
    {
        const ScratchFolder folder;
        const Words exporting{"export", "--project", folder / "p", "--out"};
        fs::copy(input("odd-names.npz"), folder / "set.npz");
        cliJson({"analyze", "--project", folder / "p", "--train", folder / "set.npz", "--test",
                 folder / "set.npz"});
        QCOMPARE(cliJson(exporting + Words{folder / "leaks.csv", "--suspects", "leaks"})["count"], 80);
        VERIFY_CONTAINS(refusal({"analyze", "--train", folder / "leaks.csv"}), "--format npz");
        for (const char *needed : {"p/project.sqlite", "p/runs/x", "set.npz"})
            VERIFY_CONTAINS(refusal(exporting + Words{folder / needed}), "written.");
        cliJson(exporting + Words{folder / "out.npz"});
        QVERIFY(cliJson({"analyze", "--train", folder / "out.npz"})["classes"].toArray().contains("R&D 猫"));
    }

    void explainMatchesSciPy()
    {
        const QJsonValue result =
            cliJson(Words{"explain", "--sample", "0", "--saliency", m_folder / "map.png"} + project());
        QCOMPARE(result["nearest_own"][0]["sample"], m_expected["first_nearest"]);
        QVERIFY(result["nearest_rival"][0]["class"] != result["label"]);
        VERIFY_NEAR(result["predictions"][0]["probability"].toDouble(),
                    m_expected["first_probability"].toDouble(), 1e-5);
        QVERIFY(readFile(m_folder / "map.png").starts_with("\x89PNG"));
    }

    void aSetAddedLaterLandsInTheSameLayout()
    {
        for (const char *method : {"pca", "lda", "umap"}) {
            const ScratchFolder folder;
            const Words layout{"layout", "--project", folder / "p",      "--method",
                               method,   "--out",     folder / "xyz.csv"};
            cliJson({"analyze", "--project", folder / "p", "--train", input("odd-names.npz")});
            cliJson(layout);
            const std::string before = readFile(folder / "xyz.csv");
            cliJson({"analyze", "--project", folder / "p", "--test", input("odd-names.npz")});
            cliJson(layout);
            const std::string after = readFile(folder / "xyz.csv");
            QVERIFY(after.starts_with(before) && after.contains("\ntest,79,"));
        }
    }

    void aBoundaryLiesHalfWayBetweenTheCentroids()
    {
        const ScratchFolder folder;
        cliJson({"analyze", "--project", folder.path(), "--train", input("worked-train.npz")});
        const QJsonValue centroids = cliJson({"layout", "--project", folder.path(), "--method", "boundary",
                                              "--between", "A", "--between", "B"})["centroids"];
        VERIFY_NEAR(centroids[0]["position"][0].toDouble(), -std::sqrt(37) / 2, 1e-5);
        VERIFY_NEAR(centroids[1]["position"][0].toDouble(), std::sqrt(37) / 2, 1e-5);
    }

    void usersNamesStayText()
    {
        const ScratchFolder folder;
        cliJson({"analyze", "--project", folder / "p", "--train", input("odd-names.npz")});
        cliJson({"export", "--project", folder / "p", "--out", folder / "out.csv"});
        VERIFY_CONTAINS(readFile(folder / "out.csv"), ",\"'=cmd|\"\"x\"\",y\",");

        cliJson({"analyze", "--project", folder / "q", "--model", resourceFolder() / "sample/lenet5.pt",
                 "--train", input("few.npz"), "--classes", input("odd-names.txt")});
        cliJson({"export", "--project", folder / "q", "--format", "folders", "--out", folder / "images"});
        QVERIFY(!fs::exists(folder / "up"));
        QCOMPARE(cliJson({"inspect", folder / "images"})["count"], 40);
    }

private:
    Words project() const { return {"--project", m_folder / "project"}; }

    ScratchFolder m_folder;
    QJsonValue m_scores;
    QJsonValue m_expected;
};

LATENTLENS_TEST(VerbsTest)
#include "VerbsTest.moc"
