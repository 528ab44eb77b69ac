#include "core/base/Files.h"
#include "plugins/stability/report/Report.h"
#include "tests/app/Cli.h"

#include <fmt/format.h>

using namespace latentlens;
using namespace latentlens::test;

namespace {

/// Class 1 where the feature is above the threshold.
std::string stump(int features, int feature, double threshold, const std::string &more = {})
{
    return fmt::format(
        R"({{{} "post_process": "none", "trees": [{{"nb_inputs": {}, "nb_outputs": 2, "left": [1, -1, -1],
        "right": [2, -1, -1], "feature": [{}, 0, 0], "threshold": [{}, 0, 0], "value": [[], [1, 0], [0, 1]]}}]}})",
        more, features, feature, threshold);
}

QStringList verdictsOf(const QJsonValue &result)
{
    QStringList verdicts;
    for (const QJsonValue sample : result["samples"].toArray())
        verdicts.append(sample["verdict"].toString());
    return verdicts;
}

} // namespace

class CommandTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    Words inputs(const std::string &model, const std::string &data)
    {
        writeFile(m_folder / "model.json", model);
        writeFile(m_folder / "rows.txt", data);
        return {"stability", "--model", m_folder / "model.json", "--data", m_folder / "rows.txt"};
    }

    const QStringList m_allFour{"robust", "fragile", "vulnerable", "broken"};

private slots:
    void eachStandingAndItsShare()
    {
        const QJsonValue result =
            cliJson(inputs(stump(2, 1, 5), "a,b,label\n0,1,0\n0,4.5,0\n0,9,0\n0,4,1\n0,4.25,1\n") +
                    Words{"--epsilon", "1", "--sweep", "2", "--largest"});
        QCOMPARE(verdictsOf(result),
                 QStringList({"robust", "fragile", "vulnerable", "vulnerable", "broken"}));
        for (const auto &[key, share] : std::map<QString, double>{{"robust", 0.2},
                                                                  {"fragile", 0.2},
                                                                  {"vulnerable", 0.4},
                                                                  {"broken", 0.2},
                                                                  {"unknown", 0},
                                                                  {"accuracy", 0.4},
                                                                  {"stable", 0.6}})
            QCOMPARE(result[key].toDouble(-1), share);
        QCOMPARE(result["per_class"][1]["broken"].toDouble(), 0.5);
        QCOMPARE(result["sweep"][1]["range"].toDouble(), 0.5);
        QCOMPARE(result["sweep"][1]["stable"].toDouble(), 1.0);
        QCOMPARE(result["samples"][0]["largest"].toDouble(), 1.0);
        QCOMPARE(result["samples"][4]["largest"].toDouble(), 0.75);
        const double changed = result["samples"][1]["counterexample"]["changes"]["b"].toDouble();
        QVERIFY(changed > 5 && changed <= 5.5);
    }

    void columnsAndClassesAreNeverMatchedByLuck()
    {
        const Words near{"--epsilon", "1"};
        const std::string dump = "booster[0]:\n0:[f1<5] yes=1,no=2,missing=1\n1:leaf=-1\n2:leaf=1\n";
        const Words fromOne =
            inputs(dump, "f1,f2,label\n4.5,0,0\n9,0,1\n") + near + Words{"--base-margin", "0"};
        VERIFY_CONTAINS(refusal(fromOne), "--feature-offset 1");
        QCOMPARE(verdictsOf(cliJson(fromOne + Words{"--feature-offset", "1"})),
                 QStringList({"fragile", "robust"}));

        const Words named = inputs(stump(1, 0, 5), "x,label\n1,none\n9,mild\n") + near;
        VERIFY_CONTAINS(refusal(named), "in order: none, mild");
        writeFile(m_folder / "classes.txt", "none\nmild\n");
        QCOMPARE(cliJson(named + Words{"--classes", m_folder / "classes.txt"})["accuracy"].toDouble(), 1.0);

        const Words dated =
            inputs(stump(1, 0, 5, R"("feature_names": ["x"],)"), "x,year\n1.5,0\n9.5,0\n") + near;
        QVERIFY(cliJson(dated + Words{"--label-column", "none"})["accuracy"].isNull());
        VERIFY_CONTAINS(refusal(dated + Words{"--label-column", "x"}), "is a feature of the model");
        VERIFY_CONTAINS(refusal(inputs(stump(2, 0, 5), "x,wet,label\n1,True,0\n9,False,1\n") + near),
                        "holds text");
        VERIFY_CONTAINS(
            refusal(inputs("booster[0]:\n0:[wet] yes=1,no=2\n1:leaf=-1\n2:leaf=1\n", "wet\n1\n") + near),
            "True or False");
    }

    void aConstantModelIsVulnerableWhereItIsWrong()
    {
        const QJsonValue result =
            cliJson(inputs(stump(1, 0, 1e9), "x,label\n1,0\n2,1\n3,1\n4,1\n") + Words{"--epsilon", "100"});
        QCOMPARE(result["vulnerable"].toDouble(), 0.75);
        QCOMPARE(result["robust"].toDouble(), 0.25);
    }

    void tablesAsPeopleSaveThemAgree()
    {
        const std::string named =
            stump(2, 1, 5, R"("feature_names": ["width", "wheel_base"], "classes": ["car", "bus"],)");
        for (const auto &[model, data] : std::vector<std::pair<std::string, std::string>>{
                 {stump(2, 1, 5), "0\t0.5\t1\n0\t0.5\t4.5\n0\t0.5\t9\n1\t0.5\t4.5\n"},
                 {stump(2, 1, 5), "\xef\xbb\xbfid;width;height;class\r\n7;0,5;1;0\r\n8;0,5;4,5;0\r\n9;0,5;9;"
                                  "0\r\n3;0,5;4,5;1\r\n"},
                 {stump(2, 1, 5), "# By hand\n-1 1:1\n-1 0:3 1:4.5 # Near\n-1 1:9\n+1 1:4.5\n"},
                 {named,
                  "Wheel base,kind,colour,width\n1,car,2.5,0\n4.5,car,2.5,0\n9,car,2.5,0\n4.5,bus,2.5,0\n"}})
            QCOMPARE(verdictsOf(cliJson(inputs(model, data) + Words{"--epsilon", "1"})), m_allFour);
        QCOMPARE(verdictsOf(cliJson(inputs(stump(2, 1, 5), "0 2:1\n0 2:4.5\n0 2:9\n1 2:4.5\n") +
                                    Words{"--epsilon", "1", "--feature-offset=-1"})),
                 m_allFour);
    }

    void aTableKeepsItsDigitsAndMayLackLabelsOrValues()
    {
        // In single precision, 0.1 lies above the threshold.
        const QJsonValue result =
            cliJson(inputs(stump(2, 0, 0.1), "a,b\n0.1,2.5\n,1.5\n0.3,2.5\n") + Words{"--epsilon", "0"});
        QCOMPARE(result["samples"][0]["prediction"], "0");
        QCOMPARE(result["skipped"][0]["path"], "1");
        QCOMPARE(result["stable"].toDouble(), 1.0);
        QVERIFY(result["robust"].isNull());
    }

    void aShiftIsRealisedAndItsLargestSafeRangeIsFound()
    {
        // The fourth pixel passes 102 once the bright one has moved by 0.4.
        const Words run = inputs(stump(5, 3, 102), "label,p0,p1,p2,p3,p4\n0,0,0,255,0,0\n") +
                          Words{"--size", "5x1", "--translate", "0,2,0,0"};
        const QJsonValue sample =
            cliJson(run + Words{"--largest", "--out", m_folder / "out", "--boxes"})["samples"][0];
        QCOMPARE(sample["counterexample"]["kind"], "realised");
        QCOMPARE(sample["counterexample"]["amount"].toDouble(), 0.5);
        QVERIFY(sample["largest"].toDouble() <= 0.4 && sample["largest"].toDouble() > 0.398);
        VERIFY_CONTAINS(readFile(m_folder / "out/samples.csv"), ",0,1,realised,0.5,0,0");
        for (const auto &[file, values] : std::map<std::string, std::vector<double>>{
                 {"counterexamples.npy", {0, 0, 127.5, 127.5, 0}}, {"upper.npy", {0, 0, 255, 255, 255}}})
            QVERIFY(readFile(m_folder / "out" / file)
                        .ends_with(std::string_view(reinterpret_cast<const char *>(values.data()), 40)));

        const QJsonValue sampled = cliJson(run + Words{"--sampled", "--steps", "2"});
        QCOMPARE(sampled["robust"].toDouble(), 1.0);
        QCOMPARE(sampled["sound"], false);
        VERIFY_CONTAINS(cli(run + Words{"--sampled"}).out, "Sampled parameters only");
    }

    void whatNoTransformationGivesIsInTheBoxOnly()
    {
        // Class 1 needs both neighbours of the one bright pixel to be bright.
        const std::string model = "0:[f0<200] yes=1,no=2,missing=1\n1:leaf=-1\n2:[f2<200] "
                                  "yes=3,no=4,missing=3\n3:leaf=-1\n4:leaf=1\n";
        const Words run =
            inputs(model, "label,p0,p1,p2\n0,0,255,0\n") +
            Words{"--size", "3x1", "--translate=-1,1,0,0", "--base-margin", "0", "--dump-classes", "2"};
        const QJsonValue found = cliJson(run)["samples"][0]["counterexample"];
        QCOMPARE(found["kind"], "cleared");
        QCOMPARE(found["changes"].toObject(), QJsonObject({{"p0", 200}, {"p2", 200}}));
        QCOMPARE(cliJson(run + Words{"--parts", "0"})["samples"][0]["counterexample"]["kind"], "box-only");
    }

    void colourImagesAreFlattenedAsAsked()
    {
        // Two pixels, of which the second is red: feature 3 pixel by pixel, and feature 1 plane by plane.
        createFolders(m_folder / "images/1");
        writeFile(m_folder / "images/1/a.ppm", std::string("P6 2 1 255\n\0\0\0\xff\0\0", 17));
        writeFile(m_folder / "images/1/b.ppm", std::string("P6 1 1 255\n\0\0\0", 14));
        const auto run = [&](int feature) {
            writeFile(m_folder / "colour.json", stump(6, feature, 0.5));
            return Words{"stability", "--model", m_folder / "colour.json", "--data", m_folder / "images",
                         "--darken",  "127"};
        };
        VERIFY_CONTAINS(refusal(run(3)), "--white 1");
        const QJsonValue result = cliJson(run(3) + Words{"--white", "1"});
        QCOMPARE(verdictsOf(result), QStringList{"robust"});
        QCOMPARE(result["skipped"][0]["path"], "1/b.ppm");
        QCOMPARE(verdictsOf(cliJson(run(1) + Words{"--white", "1"})), QStringList{"vulnerable"});
        QCOMPARE(verdictsOf(cliJson(run(1) + Words{"--white", "1", "--channels-first"})),
                 QStringList{"robust"});
    }

    void changedPixelsAreHighlighted()
    {
        const cv::Mat picture = stability::highlightChanges({3, 1}, std::vector{100.0, 100.0, 100.0},
                                                            std::vector{150.0, 100.0, 50.0});
        QVERIFY(picture.at<cv::Vec3b>(0) == cv::Vec3b(255, 160, 0));
        QVERIFY(picture.at<cv::Vec3b>(1) == cv::Vec3b(40, 40, 40));
        QVERIFY(picture.at<cv::Vec3b>(2) == cv::Vec3b(60, 170, 255));
    }

    void theExampleIsTheSameOnAnyThreadsAndUnknownWithNoTime()
    {
        const Words example{"stability", "--example", "--limit", "80"};
        const QJsonValue result = cliJson(example + Words{"--threads", "1"});
        QCOMPARE(verdictsOf(cliJson(example + Words{"--threads", "3"})), verdictsOf(result));
        QVERIFY(result["accuracy"].toDouble() > 0.7 && result["robust"].toDouble() > 0 &&
                result["realised"].toDouble() > 0);
        VERIFY_NEAR(result["robust"].toDouble() + result["fragile"].toDouble(), result["accuracy"].toDouble(),
                    1e-9);
        QVERIFY(cliJson(example + Words{"--time-limit", "0"})["unknown"].toDouble() > 0);
        QCOMPARE(cliJson(example + Words{"--epsilon", "0"})["stable"].toDouble(), 1.0);
    }

    void misfitsAreRefused()
    {
        const std::string two = stump(2, 1, 5);
        const std::string rows = "a,b,label\n0,1.5,0\n";
        const Words box{"--epsilon", "1"};
        VERIFY_CONTAINS(refusal(inputs(two, rows)), "nothing to verify against");
        VERIFY_CONTAINS(refusal(inputs(two, rows) + Words{"--rotate", "5"}), "--size");
        VERIFY_CONTAINS(refusal(inputs(two, rows) + Words{"--rotate", "5", "--scale", "5"}),
                        "cannot be combined");
        VERIFY_CONTAINS(refusal(inputs(two, rows) + Words{"--rotate", "5,1"}), "not a range");
        VERIFY_CONTAINS(refusal(inputs(two, rows) + Words{"--rotate", "1,5", "--largest"}), "includes 0");
        VERIFY_CONTAINS(refusal(inputs(two, rows) + box + Words{"--sample", "9"}), "no sample \"9\"");
        VERIFY_CONTAINS(refusal(inputs(stump(4, 1, 5), rows) + box), "2 values, but the model takes 4");
        VERIFY_CONTAINS(refusal(inputs(two, "1,2.5,0\n0,3.5,1\n") + box), "--label-column");
        VERIFY_CONTAINS(refusal(inputs(two, "a,b,label\n0,1.5,2\n") + box), "the label 2");
        VERIFY_CONTAINS(refusal(inputs(two, "0 0:1 1:2\n0 0:1 2:2\n") + box), "Line 2");
        VERIFY_CONTAINS(refusal(inputs(stump(2, 1, 5, R"("feature_names": ["a", "c"],)"), rows) + box),
                        "no column named \"c\"");
    }
};

LATENTLENS_TEST(CommandTest)
#include "CommandTest.moc"
