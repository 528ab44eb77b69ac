#include "core/base/Random.h"
#include "plugins/history/study/Subsumption.h"
#include "tests/plugins/history/Reports.h"

#include <fmt/format.h>

using namespace latentlens;
using namespace latentlens::test;
using Numbers = std::vector<double>;

class MeasuresTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

private slots:
    void networkMutantsStandAcrossProjects()
    {
        Words projects;
        const auto addRelease = [&](const std::string &operators) {
            projects.push_back(m_folder / ("release-" + std::to_string(projects.size())));
            cliJson({"analyze", "--model", resourceFolder() / "sample/lenet5.pt", "--train", input("few.npz"),
                     "--test", resourceFolder() / "sample/test-images-idx3-ubyte.gz", "--project",
                     projects.back()});
            return cliJson({"mutate", "--project", projects.back(), "--operators", operators});
        };
        addRelease("weight-noise=0.1,prune-weights=0.5");
        addRelease("weight-noise=0.1,weight-noise=0.9");
        // Most inputs that kill the mild mutant also kill the strong one, which is so not worth making again.
        const QJsonValue result = cliJson(Words{"history", "--tolerance", "0.4"} + projects);
        QCOMPARE(numbersIn(result["standing"]), Numbers({1, 1}));
        QCOMPARE(result["versions"][1]["ended"]["no_longer_generated"], 1);
        QCOMPARE(result["next_sweep"].toArray(), QJsonArray{"weight-noise=0.1"});
        const std::string next = result["next_sweep"][0].toString().toStdString();
        QCOMPARE(addRelease(next)["done"], 1);
    }

    void reportsInAShellsOrderAreRefused()
    {
        const std::string report = strykerReport({{"f.js", strykerFile("a\n", {{1}})}});
        const std::string nine = save(m_folder / "1.9.json", report);
        const std::string ten = save(m_folder / "1.10.json", report);
        VERIFY_CONTAINS(refusal({"history", ten, nine}), "List the oldest first");
        QCOMPARE(cliJson({"history", ten, nine, "--force"})["versions"][0]["name"], "1.10");
        QCOMPARE(cliJson({"history", nine, ten})["versions"][0]["name"], "1.9");
    }

    void aCheckoutStandsForItsOnlyDatedReport()
    {
        save(m_folder / "maven/src/main/java/p/A.java", "a\n");
        save(m_folder / "maven/target/pit-reports/202401011200/mutations.xml",
             pitReport(pitMutation("p", 1)));
        QCOMPARE(numbersIn(cliJson({"history", m_folder / "maven", m_folder / "maven"})["standing"]),
                 Numbers({1, 1}));
        save(m_folder / "maven/target/pit-reports/202401021200/mutations.xml", "");
        VERIFY_CONTAINS(refusal({"history", m_folder / "maven"}), "holds 2 reports");
    }

    void theWorkedCase()
    {
        const QJsonValue result = cliJson(
            Words{"history", "--fraction", "1", "--lineage", m_folder / "all.csv"} + workedReports(m_folder));
        QCOMPARE(numbersIn(result["standing"]), Numbers({1, 0.75, 0.5}));
        QCOMPARE(result["brittleness"].toDouble(), 0.5);
        QCOMPARE(result["mean_brittleness"].toDouble(), 0.375);
        QCOMPARE(numbersIn(result["score"]), Numbers({0.75, 0.5, 0.25}));
        QCOMPARE(result["score_of_standing"][1].toDouble(), 2.0 / 3);
        QCOMPARE(result["mse"].toDouble(), 5.0 / 32);
        QCOMPARE(result["experiment"]["pool"], 2);
        QCOMPARE(result["experiment"]["typical"]["mse"].toDouble(), 0.625);
        QCOMPARE(result["versions"][1]["subsumption_retention"].toDouble(), 1.0);
        QVERIFY(result["versions"][2]["subsumption_retention"].isNull());
        VERIFY_CONTAINS(readFile(m_folder / "all.csv"), "f.js,3,3,1,Swap,x,v0,v1,2,line changed,killed,yes\n"
                                                        "f.js,3,3,1,Swap,x,v0,v2,3,stands,killed,yes\n"
                                                        "f.js,4,4,1,Swap,x,v0,v0,1,line changed,killed,yes\n"
                                                        "f.js,5,5,1,Swap,x,v0,v2,3,stands,survived,no\n");
    }

    /// Line 1 is old and edited after the choice; line 2 is young and lasts. Only hindsight can know that.
    void theLastingSuiteIsChosenWithoutHindsight()
    {
        Words words{
            "history", "--suite-share",       "0.5", "--fraction", "0.5", "--start", "1", "--choose-at", "r1",
            "--suite", m_folder / "suite.csv"};
        int version = 0;
        for (const char *source : {"a\nb\n", "a\nB\n", "top\na\nB\n", "top\nA\nB\n"}) {
            const int first = version < 2 ? 1 : 2;
            const QJsonObject file =
                strykerFile(source, {{first, {"t1"}, "=old"}, {first + 1, {"t2"}, "young"}});
            words.push_back(
                save(m_folder / fmt::format("r{}.json", version++), strykerReport({{"f.js", file}})));
        }
        const QJsonValue result = cliJson(words);
        QCOMPARE(numbersIn(result["lasting"]["suite"]["standing"]), Numbers({1, 1, 0}));
        QCOMPARE(result["lasting"]["suite"]["relevance_time"], 2);
        QCOMPARE(result["lasting"]["new_outside"], 1);
        QCOMPARE(numbersIn(result["experiment"]["longest_lived"]["standing"]), Numbers({1, 1, 1}));
        QCOMPARE(result["experiment"]["longest_lived"]["censored"], true);
        QCOMPARE(numbersIn(result["experiment"]["optimal"]["standing"]), Numbers({1, 1, 1}));
        QCOMPARE(numbersIn(result["experiment"]["worst"]["standing"]), Numbers({1, 1, 0}));
        VERIFY_CONTAINS(readFile(m_folder / "suite.csv"), "f.js,2,2,1,Swap,'=old,r0,r2,3,line changed");
    }

    void timeoutsAreKilledAndUnusableMutantsAreNotScored()
    {
        const QJsonObject file =
            strykerFile("a\nb\nc\nd\n", {{1, {"t1", "t2"}},
                                         {.line = 2, .killers = {"t1"}, .status = "Timeout"},
                                         {.line = 3, .status = "NoCoverage"},
                                         {.line = 4, .status = "CompileError"}});
        const QJsonValue version =
            cliJson({"history", save(m_folder / "one.json", strykerReport({{"f.js", file}}))})["versions"][0];
        QCOMPARE(version["score"].toDouble(), 2.0 / 3);
        QCOMPARE(version["subsuming_mutants"], 1);
    }

    void subsumptionAgreesWithItsDefinition()
    {
        for (int round = 0; round < 200; ++round) {
            RandomStream random(7, round);
            std::vector<history::Mutation> mutants(25, {.outcome = history::Outcome::Killed});
            for (history::Mutation &mutant : mutants) {
                for (int test = 0; test < 8; ++test) {
                    if (random.uniform() < 0.4)
                        mutant.killers.push_back(test);
                }
            }
            const history::Subsumption found = history::findSubsumption(mutants, 0, Progress::none());
            for (std::size_t index = 0; index < mutants.size(); ++index) {
                const std::vector<int> &own = mutants[index].killers;
                const bool isMinimal = !own.empty() && std::ranges::none_of(mutants, [&](const auto &other) {
                    return !other.killers.empty() && other.killers != own &&
                           std::ranges::includes(own, other.killers);
                });
                QCOMPARE(bool(found.isSubsuming[index]), isMinimal);
                if (!own.empty())
                    QVERIFY(
                        std::ranges::includes(own, mutants[found.classes[found.classOf[index]][0]].killers));
            }
        }
    }

    void aToleranceForgivesSomeKillers()
    {
        const auto killedBy = [](std::vector<int> tests) {
            return history::Mutation{.outcome = history::Outcome::Killed, .killers = std::move(tests)};
        };
        const std::vector mutants{killedBy({0, 1, 2, 3}), killedBy({1, 2, 3, 4, 5})};
        QCOMPARE(history::findSubsumption(mutants, 0.24, Progress::none()).classes.size(), 2U);
        QCOMPARE(history::findSubsumption(mutants, 0.25, Progress::none()).classes.size(), 1U);
    }
};

LATENTLENS_TEST(MeasuresTest)
#include "MeasuresTest.moc"
