#include "core/base/Files.h"
#include "core/base/Text.h"
#include "tests/app/Cli.h"

#include <fmt/format.h>

using namespace latentlens;
using namespace latentlens::test;

namespace {

std::filesystem::path savedModel(const std::string &name)
{
    return sourcePath("tests/plugins/stability/models") / name;
}

/// Three features and the library's class, and then what make_models.py adds.
std::vector<Words> expectedRows(const std::string &name)
{
    std::vector<Words> rows;
    for (const std::string &line : split(trimmed(readFile(savedModel(name + ".expected"))), '\n'))
        rows.push_back(split(line, ' '));
    return rows;
}

/// Labelled with the library's answers, plus the shift.
std::string tableOf(const std::vector<Words> &rows, int shift = 0)
{
    std::string text = "a,b,c,label\n";
    for (const Words &row : rows)
        text += fmt::format("{},{},{},{}\n", row[0], row[1], row[2], (std::stoi(row[3]) + shift) % 3);
    return text;
}

std::string libsvmOf(const std::vector<Words> &rows, const std::string &absent)
{
    std::string text;
    for (const Words &row : rows) {
        text += row[3];
        for (int feature = 0; feature < 3; ++feature) {
            if (row[feature] != "nan" && parseNumber(row[feature]) != parseNumber(absent))
                text += fmt::format(" {}:{}", feature, row[feature]);
        }
        text += '\n';
    }
    return text;
}

} // namespace

class SetUpTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    Words run(const std::filesystem::path &model, const std::string &data)
    {
        writeFile(m_folder / "rows.txt", data);
        return {"stability", "--model", model, "--data", m_folder / "rows.txt", "--epsilon", "0.15"};
    }

private slots:
    void missingValuesGiveXgBoostsAnswersAndVerdicts()
    {
        for (const auto &[name, value] : {std::pair<std::string, std::string>("xgboost-missing-zero", "0"),
                                          {"xgboost-missing-mark", "-999"}}) {
            const std::vector<Words> rows = expectedRows(name);
            for (const std::string ending : {".json", ".dump.txt", ".dump.json"}) {
                const Words words =
                    run(savedModel(name + ending), tableOf(rows)) + Words{"--base-margin", "0"};
                VERIFY_CONTAINS(refusal(words), "Give --missing=" + value);
                QCOMPARE_LT(cliJson(words + Words{"--missing", "nan"})["accuracy"].toDouble(1), 0.95);
                const QJsonValue result = cliJson(words + Words{"--missing=" + value});
                QCOMPARE(result["count"].toInt(), std::ssize(rows));
                for (int row = 0; row < std::ssize(rows); ++row)
                    QCOMPARE(result["samples"][row]["verdict"], rows[row][4] == "1" ? "robust" : "fragile");
            }
        }
    }

    void aPixelThatTurnsBlackGoesMissing()
    {
        // Only a missing pixel gives class 1, though 0 is below the threshold.
        writeFile(m_folder / "dump.txt", "0:[f0<300] yes=1,no=2,missing=2\n1:leaf=-1\n2:leaf=1\n");
        writeFile(m_folder / "pixels.csv", "label,p\n0,2\n0,9\n1,0\n");
        const QJsonValue samples =
            cliJson({"stability", "--model", m_folder / "dump.txt", "--data", m_folder / "pixels.csv",
                     "--size", "1x1", "--darken", "2", "--base-margin", "0", "--missing", "0"})["samples"];
        QCOMPARE(samples[0]["counterexample"]["kind"], "realised");
        QCOMPARE(samples[0]["counterexample"]["light"], -2);
        QCOMPARE(samples[1]["verdict"], "robust");
        QCOMPARE(samples[2]["verdict"], "robust");
    }

    void absentFeaturesAreNeverGuessed()
    {
        const std::filesystem::path zero = savedModel("xgboost-missing-zero.json");
        const Words sparse = run(zero, libsvmOf(expectedRows("xgboost-missing-zero"), "0"));
        VERIFY_CONTAINS(refusal(sparse), "--missing=0");
        QCOMPARE(cliJson(sparse + Words{"--missing", "0"})["accuracy"], 1);
        VERIFY_CONTAINS(refusal(run(zero, "0 0:1 2:0.1\n")), "leave features out");

        // This one tells a written 0 from an absent feature.
        const Words mixed = run(savedModel("xgboost-missing-mark.json"),
                                libsvmOf(expectedRows("xgboost-missing-mark"), "-999"));
        VERIFY_CONTAINS(refusal(mixed), "--missing=absent");
        QCOMPARE(cliJson(mixed + Words{"--missing", "absent"})["accuracy"], 1);
        VERIFY_CONTAINS(
            refusal(run(savedModel("lightgbm-binary.txt"), "a,b,c\n1,2,3\n") + Words{"--missing", "0"}),
            "not XGBoost's");
    }

    void aModelThatWasStoppedEarlyNeedsItsRounds()
    {
        const std::vector<Words> rows = expectedRows("xgboost-early");
        const Words words = run(savedModel("xgboost-early.json"), tableOf(rows));
        VERIFY_CONTAINS(refusal(words), "--rounds best");
        for (const auto &[rounds, column] : {std::pair("best", 3), {"all", 4}}) {
            const QJsonValue samples = cliJson(words + Words{"--rounds", rounds})["samples"];
            for (int row = 0; row < std::ssize(rows); ++row)
                QCOMPARE(samples[row]["prediction"].toString().toStdString(), rows[row][column]);
        }
    }

    void aDumpNeedsWhatItLacks()
    {
        const std::filesystem::path dump = savedModel("xgboost-pruned.dump.txt");
        const Words labelled =
            run(dump, tableOf(expectedRows("xgboost-pruned"))) + Words{"--dump-classes", "3"};
        VERIFY_CONTAINS(refusal(labelled), "--base-margin");
        QCOMPARE(cliJson(labelled + Words{"--base-margin", "0.5"})["accuracy"], 1);
        VERIFY_CONTAINS(refusal(run(dump, "a,b,c\n1.5,2.5,3.5\n") + Words{"--base-margin", "0.5"}),
                        "--dump-classes");
    }

    void aFarBetterClassOrderStopsTheRun()
    {
        const Words words = run(savedModel("lightgbm-multi.txt"), tableOf(expectedRows("lightgbm-multi"), 1));
        VERIFY_CONTAINS(refusal(words), "in order: 1, 2, 0");
        VERIFY_CONTAINS(refusal(words + Words{"--force"}), "in order: 1, 2, 0");
        const Words listed = words + Words{"--classes", m_folder / "classes.txt"};
        writeFile(m_folder / "classes.txt", "1\n2\n0\n");
        QCOMPARE(cliJson(listed)["accuracy"], 1);
        writeFile(m_folder / "classes.txt", "a\nb\nc\n");
        VERIFY_CONTAINS(refusal(listed), "--force");
        QCOMPARE(cliJson(listed + Words{"--force"})["accuracy"], 0);
    }

    void aFarBetterScaleOfPixelsStopsTheRun()
    {
        const Words words{"stability", "--example", "--limit", "5", "--white", "1"};
        VERIFY_CONTAINS(refusal(words), "Give --white 255.");
        QCOMPARE(cli(words + Words{"--force"}).status, 0);
    }

    void aModelNoBetterThanChanceStopsTheRun()
    {
        std::string table = "a,b,c,label\n";
        for (int row = 0; row < 20; ++row)
            table += fmt::format("0.5,0.5,0.5,{}\n", row % 2);
        const Words words = run(savedModel("lightgbm-binary.txt"), table);
        VERIFY_CONTAINS(refusal(words), "no better than chance");
        QCOMPARE(cliJson(words + Words{"--force"})["accuracy"], 0.5);
    }

    void aFileThatCountsFromOneIsNoticed()
    {
        // Class 1 where feature 1 of 0 to 3 is above 5.
        writeFile(m_folder / "stump.json",
                  R"({"post_process": "none", "trees": [{"nb_inputs": 4, "nb_outputs": 2, "left": [1, -1, -1],
            "right": [2, -1, -1], "feature": [1, 0, 0], "threshold": [5, 0, 0], "value": [[], [1, 0], [0, 1]]}]})");
        const auto rows = [&](const std::string &pair, int count) {
            return run(m_folder / "stump.json", join(Words(count, pair), ""));
        };
        const Words fromOne = rows("0 2:1\n1 2:9\n", 8);
        VERIFY_CONTAINS(refusal(fromOne), "Give --feature-offset=-1, or");
        QCOMPARE(cliJson(fromOne + Words{"--feature-offset=-1"})["accuracy"], 1);
        QCOMPARE(cliJson(rows("0 1:1\n1 1:9\n", 8))["accuracy"], 1);
        VERIFY_CONTAINS(refusal(rows("0 1:1\n1 1:9\n", 1)), "do not show from where it counts");
    }

    void theResultIsTheSameInAnotherFolder()
    {
        const Words words = run(savedModel("lightgbm-multi.txt"), tableOf(expectedRows("lightgbm-multi")));
        createFolders(m_folder / "far/away");
        std::filesystem::copy_file(words[2], m_folder / "far/away/m");
        std::filesystem::copy_file(words[4], m_folder / "far/away/r");
        const ProcessResult there = cli({"stability", "--model", m_folder / "far/away/m", "--data",
                                         m_folder / "far/away/r", "--epsilon", "0.15"});
        QCOMPARE(there.status, 0);
        QCOMPARE(there.out, cli(words).out);
    }
};

LATENTLENS_TEST(SetUpTest)
#include "SetUpTest.moc"
