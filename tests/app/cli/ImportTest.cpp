#include "core/base/Files.h"
#include "tests/app/Cli.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

Words analyse(const std::string &model, const std::string &data)
{
    return {"analyze", "--model", input(model), "--train", input(data)};
}

/// What a dry run prints where the real one would stop.
QJsonValue stoppedTrial(const Words &words)
{
    const ProcessResult result = cli(words + Words{"--dry-run", "--json"});
    return result.status == 2 ? parseJson(result.out) : QJsonValue();
}

Words flagsOf(const QJsonValue &finding)
{
    Words flags;
    const QJsonObject fix = finding["fix"].toObject();
    for (const QString &name : fix.keys())
        flags.push_back(QString("--%1=%2").arg(name, fix[name].toString()).toStdString());
    return flags;
}

} // namespace

class ImportTest : public QObject
{
    Q_OBJECT

private slots:
    void theTrialFindsTheClassOrder()
    {
        for (const auto &[model, third] : {std::pair("text-order.pt", "10"), {"natural-order.pt", "2"}}) {
            const QJsonValue result = cliJson(analyse(model, "numbered"));
            QCOMPARE(result["classes"][2], third);
            QCOMPARE(result["sets"]["test"]["accuracy"], 1.0);
            QVERIFY(findingOf(result, "class-order").isObject());
        }
    }

    void ifItCannotTellItAsks()
    {
        VERIFY_CONTAINS(refusal(analyse("blind-order.pt", "numbered")), "--class-order text");
        QCOMPARE(cliJson(analyse("blind-order.pt", "numbered") +
                         Words{"--classes", input("text-order.txt")})["classes"][2],
                 "10");
    }

    void aMissingClassHasNoDataAndTheMeanSaysSo()
    {
        const QJsonValue test = cliJson(analyse("natural-order.pt", "numbered"))["sets"]["test"];
        QCOMPARE(test["per_class"][3]["count"], 0);
        QVERIFY(test["per_class"][3]["lscd"].isNull() && test["per_class"][3]["accuracy"].isNull());
        QCOMPARE(test["classes_covered"], 11);
        const std::string table = cli(analyse("natural-order.pt", "numbered")).out;
        VERIFY_CONTAINS(table, "no data");
        VERIFY_CONTAINS(table, "11 of 12");
    }

    void aClassThatNoSetHasIsNotGuessedAround()
    {
        VERIFY_CONTAINS(refusal(analyse("gap.pt", "colours")), "3 classes but the model has 4 outputs");
        const QJsonValue train =
            cliJson(analyse("gap.pt", "colours") + Words{"--no-predictions"})["sets"]["train"];
        QVERIFY(train["accuracy"].isNull() && train["lscd"].toDouble() > 0);
    }

    void wrongPreprocessingIsNamedWithAFixThatWorks()
    {
        for (const char *model : {"bgr.pt", "raw.pt"}) {
            const QJsonValue trial = stoppedTrial(analyse(model, "colours"));
            VERIFY_NEAR(trial["trial"]["accuracy"].toDouble(), 1.0 / 3, 1e-9);
            const QJsonValue mended =
                cliJson(analyse(model, "colours") + flagsOf(findingOf(trial, "better-preprocessing")));
            QCOMPARE(mended["sets"]["train"]["accuracy"], 1.0);
            QVERIFY(findingOf(mended, "better-preprocessing").isNull());
        }
        VERIFY_CONTAINS(refusal(analyse("bgr.pt", "colours")), "--colour bgr");
    }

    void adviceThatAccuracyCannotSettleSaysSo()
    {
        const QJsonValue trial = stoppedTrial(analyse("bgr.pt", "colours"));
        VERIFY_CONTAINS(findingOf(trial, "better-preprocessing")["message"].toString().toStdString(),
                        "with the same normalisation in BGR order. The trial cannot tell that from");
    }

    void aListInTheWrongOrderNeverRenamesTheFolders()
    {
        const Words words = analyse("rgb.pt", "colours") + Words{"--classes", input("reversed.txt")};
        const QJsonValue mended =
            cliJson(words + flagsOf(findingOf(stoppedTrial(words), "better-class-map")));
        QCOMPARE(mended["sets"]["train"]["accuracy"], 1.0);
        QCOMPARE(mended["classes"], QJsonArray({"blue", "green", "red"}));
    }

    void eachFilesOwnClassNamesCount()
    {
        const QJsonValue test = cliJson(
            {"analyze", "--train", input("pets.npz"), "--test", input("two-pets.npz")})["sets"]["test"];
        QCOMPARE(test["per_class"][0]["count"], 0);
        QCOMPARE(test["lscd_ratio"], 1.0);
    }

    void columnsAreMatchedByNameAndBlankPredictionsLeftOut()
    {
        const ScratchFolder folder;
        writeFile(folder / "a.csv",
                  "mass,span,label,prediction\n0.5,0,A,A\n2.5,0,A,\n0.5,4,B,B\n0.5,8,B,A\n");
        writeFile(folder / "b.csv", "span,mass,label,prediction\n0,0.5,A,\n0,2.5,A,\n4,0.5,B,\n8,0.5,B,\n");
        const QJsonValue result =
            cliJson({"analyze", "--train", folder / "a.csv", "--test", folder / "b.csv"});
        QCOMPARE(result["sets"]["test"]["lscd"], 1.5);
        QCOMPARE(result["sets"]["train"]["accuracy"].toDouble(), 2.0 / 3);
        QVERIFY(result["sets"]["test"]["accuracy"].isNull() && findingOf(result, "no-prediction").isObject());
    }

    void columnsThatOnlyPartlyMatchAreRefused()
    {
        const ScratchFolder folder;
        writeFile(folder / "a.csv", "mass,span,label\n0.5,0,A\n2.5,0,A\n0.5,4,B\n");
        writeFile(folder / "b.csv", "span,age,label\n0,0.5,A\n4,0.5,B\n");
        VERIFY_CONTAINS(refusal({"analyze", "--train", folder / "a.csv", "--test", folder / "b.csv"}),
                        "which has no \"age\"");
    }

    void aTestSetWhoseLabelsAreOffByOneIsWarnedOf()
    {
        const ScratchFolder folder;
        writeFile(folder / "a.csv", "z0,label,prediction\n0.5,0,0\n1.5,1,1\n2.5,2,2\n");
        writeFile(folder / "b.csv", "z0,label,prediction\n0.5,1,0\n1.5,2,1\n");
        const QJsonValue result =
            cliJson({"analyze", "--train", folder / "a.csv", "--test", folder / "b.csv"});
        VERIFY_CONTAINS(findingOf(result, "below-chance")["message"].toString().toStdString(), "off by one");
    }

    void unstatedNormalisationIsWarnedOf()
    {
        QCOMPARE(findingOf(cliJson(analyse("rgb.pt", "colours")), "no-normalisation")["severity"], "warning");
    }

    void labelsPastTheOutputsAreRefusedWithAHint()
    {
        const Words words{"analyze", "--model", resourceFolder() / "sample/lenet5.pt", "--train",
                          input("shifted.npz")};
        VERIFY_CONTAINS(refusal(words), "--first-label 1");
        QVERIFY(cliJson(words + Words{"--first-label", "1"})["sets"]["train"]["accuracy"].toDouble() > 0.8);
    }

    void aCutOffImageIsSkippedAloneAndRotationsAreCounted()
    {
        const QJsonValue result = cliJson(analyse("rgb.pt", "untidy"));
        const QJsonValue train = result["sets"]["train"];
        QCOMPARE(train["count"], 60);
        QCOMPARE(train["skipped"].toArray().size(), 1);
        QCOMPARE(train["skipped"][0]["path"], "red/0.jpg");
        QCOMPARE(train["exif_rotated"], 1);
        QVERIFY(findingOf(result, "exif-ignored").isObject());
        QVERIFY(findingOf(cliJson(analyse("rgb.pt", "untidy") + Words{"--exif"}), "exif-ignored").isNull());
    }
};

LATENTLENS_TEST(ImportTest)
#include "ImportTest.moc"
