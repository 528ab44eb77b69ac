#include "core/base/Files.h"
#include "tests/app/Cli.h"

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

class AnalyzeTest : public QObject
{
    Q_OBJECT

private slots:
    void theWorkedCaseHolds()
    {
        const QJsonValue sets = cliJson({"analyze", "--train", input("worked-train.npz"), "--set",
                                         "night=" + input("worked-test.npz")})["sets"];
        QCOMPARE(sets["train"]["lscd"], 1.5);
        QCOMPARE(sets["night"]["lscd"], 4.5);
        QCOMPARE(sets["night"]["lscd_ratio"], 3.0);
        QCOMPARE(sets["night"]["per_class"][1]["class"], "B");
        QCOMPARE(sets["night"]["per_class"][1]["lscd"], 6.0);
        QVERIFY(sets["night"]["accuracy"].isNull() && sets["night"]["dsc"].isNull());
    }

    void theSampleMatchesPyTorchOnAnyThreadCount()
    {
        const QJsonValue expected = parseJson(readFile(input("sample.json")));
        const QJsonValue sets = cliJson(Words{"analyze", "--threads", "1"} + sampleInputs())["sets"];
        QCOMPARE(sets["test"]["accuracy"].toDouble(), expected["accuracy"].toDouble());
        for (int index = 0; index < 10; ++index)
            VERIFY_NEAR(sets["test"]["per_class"][index]["lscd"].toDouble() /
                            expected["per_class"][index].toDouble(),
                        1, 1e-5);
        QCOMPARE(cliJson(Words{"analyze", "--threads", "3"} + sampleInputs())["sets"], sets);
    }

    void resultsAreCachedByContentAndNeedNoModelAfterwards()
    {
        const ScratchFolder folder;
        const auto analyse = [&](const char *data) {
            return cliJson(
                {"analyze", "--project", folder / "p", "--model", folder / "m.pt", "--train", folder / data});
        };
        fs::copy(input("rgb.pt"), folder / "m.pt");
        fs::copy(input("colours"), folder / "a", fs::copy_options::recursive);
        QVERIFY(analyse("a")["seconds"]["extract"].toDouble() > 0);
        fs::rename(folder / "a", folder / "b");
        QCOMPARE(analyse("b")["seconds"]["extract"], 0);

        fs::copy(folder / "b/red/1.jpg", folder / "b/blue/1.jpg", fs::copy_options::overwrite_existing);
        VERIFY_CONTAINS(
            refusal({"export", "--project", folder / "p", "--format", "folders", "--out", folder / "out"}),
            "blue/1.jpg has changed");
        const QJsonValue changed = analyse("b");
        VERIFY_NEAR(changed["sets"]["train"]["accuracy"].toDouble(), 59.0 / 60, 1e-12);

        fs::remove(folder / "m.pt");
        fs::remove_all(folder / "b");
        QCOMPARE(cliJson({"analyze", "--project", folder / "p"})["sets"], changed["sets"]);
    }

    void aProjectSuppliesWhatIsNotGiven()
    {
        const ScratchFolder folder;
        const Words project{"analyze", "--project", folder.path()};
        const QJsonValue first = cliJson(
            project + Words{"--model", input("bgr.pt"), "--train", input("colours"), "--colour", "bgr"});
        const QJsonValue added = cliJson(project + Words{"--set", "again=" + input("colours")});
        QCOMPARE(added["sets"]["again"]["accuracy"], 1.0);
        QCOMPARE(added["sets"]["train"], first["sets"]["train"]);
        QCOMPARE(cliJson(project + Words{"--remove", "again"})["sets"], first["sets"]);
    }

    void setsInsideOneFileStayInTheProject()
    {
        const ScratchFolder folder;
        cliJson({"analyze", "--project", folder.path(), "--train", input("splits.npz")});
        const QJsonValue sets = cliJson(
            {"analyze", "--project", folder.path(), "--set", "more=" + input("splits.npz/test")})["sets"];
        QCOMPARE(sets["test"]["lscd"], 1.0);
        QCOMPARE(sets["more"]["count"], 2);
    }

    void aProjectsModelIsKnownByItsHash()
    {
        const ScratchFolder folder;
        const Words project{"analyze", "--project", folder / "p"};
        const Words addSet = project + Words{"--test", input("colours")};
        fs::copy(input("bgr.pt"), folder / "m.pt");
        cliJson(project + Words{"--model", folder / "m.pt", "--train", input("colours"), "--colour", "bgr"});
        fs::copy(input("rgb.pt"), folder / "m.pt", fs::copy_options::overwrite_existing);
        VERIFY_CONTAINS(refusal(addSet), "The model has changed");
        fs::remove(folder / "m.pt");
        VERIFY_CONTAINS(refusal(addSet), "--model");
        QCOMPARE(cliJson(addSet + Words{"--model", input("bgr.pt")})["sets"]["test"]["accuracy"], 1.0);
    }

    void aMovedProjectDoesNotTakeAnotherFileForItsSet()
    {
        const ScratchFolder folder;
        for (const auto &[place, file] : {std::pair("old", "worked-test.npz"), {"new", "worked-train.npz"}}) {
            createFolders(folder / place);
            fs::copy(input(file), folder / place / "test.npz");
        }
        cliJson({"analyze", "--project", folder / "old/p", "--train", input("worked-train.npz"), "--test",
                 folder / "old/test.npz"});
        fs::rename(folder / "old/p", folder / "new/p");
        const Words addSet{"analyze", "--project", folder / "new/p", "--set",
                           "more=" + input("worked-train.npz")};
        QCOMPARE(cliJson(addSet)["sets"]["test"]["lscd"], 4.5);
        fs::copy(folder / "new/test.npz", folder / "old/test.npz", fs::copy_options::overwrite_existing);
        QVERIFY(findingOf(cliJson(addSet), "set-changed").isObject());
    }

    void anyLayerIsALatentSpaceAndPredictionsStay()
    {
        const QJsonValue layers = cliJson({"inspect", resourceFolder() / "sample/lenet5.pt"})["layers"];
        QCOMPARE(layers[0]["shape"], QJsonArray({6, 24, 24}));
        const QJsonValue result =
            cliJson(Words{"analyze", "--layer", layers[0]["name"].toString().toStdString()} + sampleInputs());
        QCOMPARE(result["dimensions"], 6);
        QCOMPARE(result["sets"]["test"]["accuracy"].toDouble(),
                 parseJson(readFile(input("sample.json")))["accuracy"].toDouble());
    }

    void neuronCoverageOfTheTrainingSetItselfStaysInsideItsRanges()
    {
        const std::string few = input("few.npz");
        const QJsonValue test =
            cliJson({"analyze", "--model", resourceFolder() / "sample/lenet5.pt", "--train", few, "--test",
                     few, "--metrics", "all", "--kmnc-sections", "2"})["sets"]["test"];
        QCOMPARE(test["kmnc"], 1.0);
        QCOMPARE(test["nbc"], 0.0);
        QVERIFY(test["nc"].toDouble() > 0 && test["tknc"].toDouble() > 0);
        QCOMPARE(test["dsa"]["max"], 0.0);
        QCOMPARE(test["per_class"][0]["diagnosis"]["leaks"].toArray().size(),
                 test["per_class"][0]["count"].toInt());
    }

    void aLocaleWithDecimalCommasChangesNothing()
    {
        const ScratchFolder folder;
        const auto inLocale = [&](const std::string &locale, const Words &words) {
            return runProcess("/usr/bin/env",
                              Words{"LOCPATH=" + input("locales"), "LC_ALL=" + locale} + words)
                .out;
        };
        QCOMPARE(inLocale("de_DE", {"locale", "decimal_point"}), ",\n");
        const auto outputs = [&](const std::string &locale) {
            const std::string program = programFolder() / "latentlens";
            const std::string table = inLocale(locale, {program, "analyze", "--project", folder / locale,
                                                        "--model", input("rgb.pt"), "--train",
                                                        input("colours"), "--mean", "0.25", "--std", "0.5"});
            inLocale(locale, {program, "export", "--project", folder / locale, "--out", folder / "out.csv"});
            return table + readFile(folder / "out.csv");
        };
        VERIFY_CONTAINS(outputs("de_DE"), "mean 0.25; deviation 0.5");
        QCOMPARE(outputs("de_DE"), outputs("C"));
    }
};

LATENTLENS_TEST(AnalyzeTest)
#include "AnalyzeTest.moc"
