#include "tests/plugins/history/Reports.h"

using namespace latentlens;
using namespace latentlens::test;
using Numbers = std::vector<double>;

namespace {

struct Call
{
    int line = 1;
    std::string method;
    std::string callee;
    bool isKilled = false;
    std::string mutator = "Call";
    std::string descriptor = "()V";
};

std::string reportOfCalls(const std::vector<Call> &calls, const std::string &package = "p")
{
    std::string mutations;
    for (const Call &call : calls)
        mutations += fmt::format(
            "<mutation status='{0}'><sourceFile>A.java</sourceFile><mutatedClass>{1}.A</mutatedClass>"
            "<mutatedMethod>{2}</mutatedMethod><methodDescription>{3}</methodDescription>"
            "<lineNumber>{4}</lineNumber><mutator>{5}</mutator><index>{4}</index>"
            "<description>removed call to {1}/A::{6}</description></mutation>\n",
            call.isKilled ? "KILLED" : "SURVIVED", package, call.method, call.descriptor, call.line,
            call.mutator, call.callee);
    return pitReport(mutations);
}

} // namespace

class ReportsAloneTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    QJsonValue follow(const std::string &before, const std::string &after, const Words &flags = {})
    {
        return cliJson(Words{"history", save(m_folder / "builds/1/mutations.xml", before),
                             save(m_folder / "builds/2/mutations.xml", after)} +
                       flags);
    }

    double standing(const std::vector<Call> &before, const std::vector<Call> &after)
    {
        return follow(reportOfCalls(before), reportOfCalls(after))["standing"][1].toDouble(-1);
    }

private slots:
    void linesMayShiftButNotChange()
    {
        const QJsonValue result =
            follow(reportOfCalls({{3, "f", "a"}, {4, "f", "b"}, {5, "f", "c"}, {9, "g", "a"}}),
                   reportOfCalls(
                       {{13, "f", "new"}, {14, "f", "a"}, {15, "f", "B"}, {18, "f", "c"}, {30, "g", "a"}}));
        QCOMPARE(numbersIn(result["standing"]), Numbers({1, 0.75}));
        QCOMPARE(result["versions"][1]["ended"]["line_changed"], 1);
        QCOMPARE(result["versions"][1]["new"], 2);
        VERIFY_CONTAINS(findingOf(result, "no-sources")["message"].toString().toStdString(), "cannot see");
        // A line that gains a call has changed, for its old mutant too.
        QCOMPARE(standing({{3, "f", "a"}, {4, "f", "b"}}, {{3, "f", "a"}, {3, "f", "c"}, {4, "f", "b"}}),
                 0.5);
    }

    void likeLinesAreToldApartByTheirMethods()
    {
        // Only g's mutant is killed, and g is what remains.
        const QJsonValue result =
            follow(reportOfCalls({{3, "f", "a"}, {6, "g", "a", true}}), reportOfCalls({{3, "g", "a", true}}),
                   {"--lineage", m_folder / "out.csv"});
        QCOMPARE(numbersIn(result["standing"]), Numbers({1, 0.5}));
        VERIFY_CONTAINS(readFile(m_folder / "out.csv"), ",1,line changed,survived");
    }

    void aRenamedMethodIsKnownByItsDescriptor()
    {
        QCOMPARE(standing({{3, "f", "a"}}, {{3, "g", "a"}}), 1.0);
        QCOMPARE(standing({{3, "f", "a"}}, {{3, "g", "a", false, "Call", "(I)V"}}), 0.0);
        QCOMPARE(standing({{3, "f", "a"}}, {{3, "f", "a", false, "Call", "(I)V"}}), 1.0);
        QCOMPARE(standing({{3, "lambda$f$0", "a"}}, {{3, "lambda$f$1", "a", false, "Call", "(I)V"}}), 1.0);
    }

    void aFileIsFollowedIntoAnotherPackage()
    {
        const std::vector<Call> calls{{3, "f", "a"}, {4, "f", "b"}};
        QCOMPARE(follow(reportOfCalls(calls), reportOfCalls(calls, "q"))["standing"][1], 1);
        QCOMPARE(follow(reportOfCalls(calls), reportOfCalls(calls, "q"), {"--no-renames"})["standing"][1], 0);
    }

    void aDroppedOperatorIsNoDecayButADeletedLineIs()
    {
        const std::string before =
            reportOfCalls({{3, "f", "a"}, {4, "f", "b", true, "Other"}, {5, "f", "c"}});
        const std::string dropped = reportOfCalls({{13, "f", "a"}, {15, "f", "c"}});
        const QJsonValue result = follow(before, dropped);
        QCOMPARE(numbersIn(result["standing"]), Numbers({1, 1}));
        QCOMPARE(result["versions"][0]["killed"], 1);
        QCOMPARE(follow(before, dropped, {"--skip-dropped-operators"})["versions"][0]["killed"], 0);
        QCOMPARE(follow(before, reportOfCalls({{13, "f", "a"}, {14, "f", "c"}}))["standing"][1].toDouble(),
                 2.0 / 3);
    }

    void oneCheckoutIsNotTheSourcesOfSeveralReports()
    {
        // By these sources nothing has changed, and the first report's line is blank.
        save(m_folder / "maven/src/main/java/p/A.java", "\na();\n");
        const Words words{
            "history",
            save(m_folder / "maven/target/pit-reports/1/mutations.xml", reportOfCalls({{1, "f", "a"}})),
            save(m_folder / "maven/target/pit-reports/2/mutations.xml", reportOfCalls({{2, "f", "a"}}))};
        QCOMPARE(numbersIn(cliJson(words)["standing"]), Numbers({1, 1}));
        VERIFY_CONTAINS(refusal({"history", words[1]}), "--no-sources");
        QCOMPARE(cliJson({"history", words[1], "--no-sources"})["versions"][0]["has_sources"], false);
    }

    void strykersReportsStillNeedTheirSources()
    {
        const std::string report =
            save(m_folder / "bare/r.json", strykerReport({{"f.js", strykerFile("", {{1}})}}));
        VERIFY_CONTAINS(refusal({"history", report}), "lacks its sources");
        VERIFY_CONTAINS(refusal({"history", report, "--no-sources"}), "Only PIT's");
    }

    void theResultIsTheSameInAnotherFolder()
    {
        const ScratchFolder elsewhere;
        QJsonObject here = cliJson(Words{"history"} + workedReports(m_folder)).toObject();
        QJsonObject there = cliJson(Words{"history"} + workedReports(elsewhere)).toObject();
        for (const char *key : {"standing", "experiment", "lasting", "files", "findings"})
            QCOMPARE(here[key], there[key]);
    }
};

LATENTLENS_TEST(ReportsAloneTest)
#include "ReportsAloneTest.moc"
