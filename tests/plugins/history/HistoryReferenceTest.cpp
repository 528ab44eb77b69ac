#include "tests/plugins/history/Reports.h"

#include <fmt/format.h>

using namespace latentlens;
using namespace latentlens::test;

class HistoryReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void theFullKillMatrix()
    {
        const QJsonValue version =
            cliJson({"history", referencePath("mutation/schema/rust-url-killmatrix.json")})["versions"][0];
        for (const auto &[key, count] : {std::pair("killed", 525),
                                         {"survived", 231},
                                         {"timed_out", 7},
                                         {"unusable", 253},
                                         {"subsuming_classes", 50},
                                         {"subsuming_mutants", 200}})
            QCOMPARE(version[key].toInt(), count);
    }

    void theStrykerHistory()
    {
        Words words{"history"};
        for (int version = 0; version < 8; ++version)
            words.push_back(referencePath(fmt::format("mutation/stryker-dashboard-rtm/v{}.json", version)));
        const QJsonValue result = cliJson(words + Words{"--no-renames"});
        int version = 0;
        for (const double known : {1.0, 0.938, 0.938, 0.925, 0.923, 0.878, 0.627, 0.622})
            VERIFY_NEAR(result["standing"][version++].toDouble(), known, 0.003);
        QVERIFY(findingOf(result, "no-kill-matrix").isObject());
        QVERIFY(findingOf(result, "tool-changed").isObject());
        QVERIFY(result["versions"][0]["subsuming_classes"].isNull());
        QCOMPARE_LT(cliJson(words)["brittleness"].toDouble(), result["brittleness"].toDouble());
    }

    void thePitHistory()
    {
        Words words{"history"};
        for (int version = 0; version < 5; ++version)
            words.push_back(referencePath(fmt::format("mutation/pit-minimal-di/v{}/mutations.xml", version)));
        const QJsonValue result = cliJson(words);
        QCOMPARE(result["versions"][0]["mutants"], 828);
        QCOMPARE(result["versions"][1]["ended"]["line_changed"], 0);
        QCOMPARE_GT(result["standing"][1].toDouble(), 0.95);
        VERIFY_CONTAINS(findingOf(result, "operators-dropped")["message"].toString().toStdString(),
                        "v1 lacks");
        QCOMPARE_GT(result["standing"][2].toDouble(),
                    cliJson(words + Words{"--no-renames"})["standing"][2].toDouble() + 0.2);

        const ScratchFolder folder;
        Words alone{"history"};
        for (int version = 0; version < 5; ++version)
            alone.push_back(
                save(folder / fmt::format("{}/mutations.xml", version), readFile(words[version + 1])));
        const QJsonValue withoutSources = cliJson(alone);
        QVERIFY(findingOf(withoutSources, "no-sources").isObject() &&
                findingOf(result, "no-sources").isNull());
        const auto kept = [](const QJsonValue &history, int version) {
            return history["standing"][version].toDouble() / history["standing"][version - 1].toDouble();
        };
        // The second step splits a class in two, and each way of following takes another half.
        for (int version = 1; version < 5; ++version)
            VERIFY_NEAR(kept(withoutSources, version), kept(result, version), version == 2 ? 0.1 : 0.015);
    }
};

LATENTLENS_TEST(HistoryReferenceTest)
#include "HistoryReferenceTest.moc"
