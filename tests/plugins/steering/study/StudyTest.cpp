#include "core/base/Files.h"
#include "core/base/Text.h"
#include "tests/app/Cli.h"

#include <fmt/format.h>

#include <numbers>

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// Eight of the example's frames, each flipped, through one of make_models.py's networks.
Words flipsOf(const std::string &model)
{
    return {"steering",
            "--model",
            fixturePath("steering") / model,
            "--data",
            resourceFolder() / "examples/steering",
            "--size",
            "32x16",
            "--preset",
            "signed",
            "--stride",
            "6",
            "--threshold",
            "0.6",
            "--transformations",
            "flip"};
}

struct Outcome
{
    QJsonValue result;
    QJsonArray rows;
};

Outcome run(const Words &words)
{
    const ScratchFolder folder;
    Outcome outcome{cliJson(words + Words{"--rows", folder / "rows.json"})};
    if (std::filesystem::exists(folder / "rows.json"))
        outcome.rows =
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(folder / "rows.json"))).array();
    return outcome;
}

QJsonValue fromHooks()
{
    return parseJson(readFile(fixturePath("steering/expected.json")));
}

void compareAngles(const Words &words, const std::function<double(double)> &ending)
{
    const QJsonArray rows = run(words).rows;
    QCOMPARE(rows.size(), 8);
    for (int frame = 0; frame < rows.size(); ++frame) {
        VERIFY_NEAR(rows[frame]["untouched_prediction"].toDouble(),
                    ending(fromHooks()["untouched"][frame].toDouble()), 1e-3);
        VERIFY_NEAR(rows[frame]["prediction"].toDouble(), ending(fromHooks()["flipped"][frame].toDouble()),
                    1e-3);
    }
}

} // namespace

class StudyTest : public QObject
{
    Q_OBJECT

private slots:
    void neuronsAreThoseOfForwardHooks()
    {
        for (const char *model : {"plain.pt", "plain.onnx"}) {
            for (const char *neurons : {"channels", "positions"}) {
                const auto [result, rows] = run(flipsOf(model) + Words{"--neurons", neurons});
                const QJsonValue expected = fromHooks()[neurons];
                QCOMPARE(result["neurons"], expected["neurons"]);
                QCOMPARE(result["baseline"]["covered"], expected["covered"]);
                QJsonArray inc;
                for (const QJsonValue row : rows)
                    inc.append(row["inc"]);
                QCOMPARE(inc, expected["inc"].toArray());
            }
        }
    }

    void theAngleIsWhatTheModelReturns()
    {
        for (const std::string runtime : {".pt", ".onnx"}) {
            compareAngles(flipsOf("sigmoid" + runtime), [](double angle) { return std::tanh(angle / 2); });
            compareAngles(flipsOf("squeezed" + runtime), std::identity());
            compareAngles(flipsOf("throttle-first" + runtime) + Words{"--output-index", "1"},
                          std::identity());
        }
    }

    void unitsAreConverted()
    {
        compareAngles(flipsOf("plain.onnx") + Words{"--model-unit", "radians", "--model-positive", "left"},
                      [](double angle) { return -angle * 180 / std::numbers::pi; });
        compareAngles(flipsOf("plain.onnx") + Words{"--model-unit", "normalised", "--full-lock", "30"},
                      [](double angle) { return 30 * angle; });
    }

    void anAntisymmetricModelKeepsItsDeviationUnderFlip()
    {
        const QJsonValue result = cliJson(flipsOf("antisymmetric.onnx"));
        const QJsonValue flip = result["sizes"][0]["groups"][0];
        VERIFY_NEAR(flip["deviation"]["mean"].toDouble(), result["baseline"]["deviation"].toDouble(-1), 1e-5);
        VERIFY_NEAR(flip["drift"]["mean"].toDouble(1), 0, 1e-5);
    }

    void theExampleRunsAllGroupsWhateverTheThreads()
    {
        const Words words{"steering", "--example", "--stride", "4"};
        const auto [result, rows] = run(words + Words{"--threads", "1"});
        QCOMPARE(rows.size(), 12 * 127);
        QCOMPARE(result["threshold"], result["suggested_threshold"]);
        QVERIFY(result["baseline"]["deviation"].toDouble(99) < 2);
        QCOMPARE(cliJson(words + Words{"--threads", "3"})["sizes"], result["sizes"]);
        QCOMPARE(cliJson(words + Words{"--sizes", "2", "--threshold",
                                       std::to_string(
                                           result["threshold"].toDouble())})["sizes"][0]["groups"][0]["inc"],
                 result["sizes"][1]["groups"][0]["inc"]);
        QVERIFY(cliJson(words + Words{"--seed", "1"})["sizes"] != result["sizes"]);
    }

    void summariesFollowFromTheRows()
    {
        const auto [result, rows] = run({"steering", "--example", "--sizes", "1", "--draws", "2"});
        double previous = HUGE_VAL;
        for (const QJsonValue group : result["sizes"][0]["groups"].toArray()) {
            Eigen::ArrayXd byFrame = Eigen::ArrayXd::Zero(48);
            int count = 0;
            for (const QJsonValue row : rows) {
                if (row["group"] == group["name"])
                    byFrame[count++ / 2] += row["deviation"].toDouble() / 2;
            }
            QCOMPARE(count, 96);
            VERIFY_NEAR(group["deviation"]["mean"].toDouble(), byFrame.mean(), 1e-9);
            // Resampling frames gives about the normal interval of the frames' own means.
            const double width = 2 * 1.96 * std::sqrt((byFrame - byFrame.mean()).square().mean() / 48);
            const QJsonValue interval = group["deviation"]["interval"];
            VERIFY_NEAR((interval[1].toDouble() - interval[0].toDouble()) / width, 1, 0.12);
            QVERIFY(group["inc"]["mean"].toDouble() <=
                    std::exchange(previous, group["inc"]["mean"].toDouble()));
        }
        double worst = 0;
        for (const QJsonValue row : rows)
            worst = std::max(worst, row["added_deviation"].toDouble());
        QCOMPARE(result["sizes"][0]["worst"][0]["added_deviation"].toDouble(), worst);
    }

    void aSaturatedBaselineLeavesTheRegressionUndefined()
    {
        const QJsonValue result = cliJson({"steering", "--example", "--sizes", "1", "--threshold", "0"});
        QVERIFY(result["sizes"][0]["regression"]["slope"]["value"].isNull());
        QVERIFY(result["sizes"][0]["anova"]["inc"]["p"].isNull());
        VERIFY_CONTAINS(findingOf(result, "saturated")["message"].toString().toStdString(),
                        fmt::format("--threshold {}", result["suggested_threshold"].toDouble()));
    }

    void aLimitDecidesTheExitStatus()
    {
        const Words words{"steering", "--example", "--sizes", "1", "--limit"};
        QCOMPARE(cli(words + Words{"3"}).status, 1);
        QCOMPARE(cli(words + Words{"90"}).status, 0);
    }

    void aBrokenFrameIsLeftOutAndNamesStayText()
    {
        const ScratchFolder folder;
        std::filesystem::copy_file(resourceFolder() / "examples/steering/frames/00.jpg", folder / "=a,b.jpg");
        writeFile(folder / "bad.jpg", "not a picture");
        writeFile(folder / "log.tsv", "file\tangle\nbad.jpg\t1\n=a,b.jpg\t2\n");
        const QJsonValue result = cliJson({"steering", "--example", "--data", folder / "log.tsv", "--sizes",
                                           "7", "--rows", folder / "rows.csv"});
        QCOMPARE(result["frames"].toInt(), 1);
        QCOMPARE(result["skipped"][0]["path"].toString(), "bad.jpg");
        const std::vector<std::string> lines = split(trimmed(readFile(folder / "rows.csv")), '\n');
        QCOMPARE(lines.size(), 2U);
        QVERIFY(lines[0].starts_with("frame,group,size,") && lines[1].starts_with("\"'=a,b.jpg\","));
        const Words limited{"steering", "--example", "--data",  folder / "log.tsv",
                            "--sizes",  "1",         "--limit", "900"};
        VERIFY_CONTAINS(refusal(limited), "cannot judge 1 frame, such as bad.jpg");
        QCOMPARE(cli(limited + Words{"--force"}).status, 0);
        QCOMPARE(cli({"steering", "--example", "--data", folder.path(), "--rows", folder / "log.tsv"}).status,
                 2);
    }

    void theDrawsDoNotDependOnWhereTheFramesLie()
    {
        const ScratchFolder folder;
        const std::filesystem::path example = resourceFolder() / "examples/steering";
        const Words words{"steering", "--example", "--sizes", "1", "--stride", "6"};
        const QJsonValue atHome = cliJson(words)["sizes"][0]["groups"];
        createFolders(folder / "deep/down");
        std::filesystem::copy(example / "frames", folder / "deep/down/pictures");
        for (const std::string &start :
             {std::string("deep/down/pictures/"), (folder / "deep/down/pictures/").string()}) {
            QString log = QString::fromStdString(readFile(example / "log.csv"));
            writeFile(folder / "log.csv", log.replace("frames/", start.c_str()).toStdString());
            QCOMPARE(cliJson(words + Words{"--data", folder / "log.csv"})["sizes"][0]["groups"], atHome);
        }
    }

    void aFarBetterSetUpStopsTheRun()
    {
        // The example's model gives degrees to the right, and takes RGB in -1..1.
        const Words words{"steering", "--example", "--transformations", "flip"};
        for (const auto &[wrong, right] : std::vector<std::pair<Words, std::string>>{
                 {{"--model-unit", "radians"}, "give --model-unit degrees --model-positive right."},
                 {{"--model-positive", "left"}, "give --model-unit degrees --model-positive right."},
                 {{"--scale", "255"}, "give --scale 1 --mean 0.5 --std 0.5 --colour rgb."}}) {
            VERIFY_CONTAINS(refusal(words + wrong), right);
            QCOMPARE(cli(words + wrong + Words{"--force"}).status, 0);
        }
    }

    void mistakesAreExplained()
    {
        VERIFY_CONTAINS(refusal(flipsOf("throttle-first.onnx")), "--output-index");
        VERIFY_CONTAINS(refusal(flipsOf("broken.onnx")), "not finite");
        VERIFY_CONTAINS(refusal(flipsOf("plain.onnx") + Words{"--sizes", "2"}), "No group");
        VERIFY_CONTAINS(refusal({"steering", "--example", "--threshold", "0,5"}), "decimal point");
        VERIFY_CONTAINS(refusal({"steering", "--example", "--draws", "10000"}), "the limit is");
        VERIFY_CONTAINS(refusal({"steering", "--example", "--crop", "0,100,0,100"}), "leaves nothing");
    }
};

LATENTLENS_TEST(StudyTest)
#include "StudyTest.moc"
