#include "tests/plugins/history/Reports.h"

using namespace latentlens;
using namespace latentlens::test;

class BadReportsTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    static std::string withMutant(const ListedMutant &mutant)
    {
        return strykerReport({{"f.js", strykerFile("a\n\nc\n", {{1}, mutant})}});
    }

private slots:
    void initTestCase() { save(m_folder / "p/A.java", "a\n\nc\n"); }

    void theFileAndThePlaceAreNamed_data()
    {
        QTest::addColumn<std::string>("text");
        QTest::addColumn<std::string>("cause");
        const auto add = [](const char *name, const std::string &text, const std::string &cause) {
            QTest::newRow(name) << text << cause;
        };
        const std::string pit = pitReport(pitMutation("p", 1) + pitMutation("p", 3));
        add("empty", "", "is empty");
        add("foreign text", "a,b\n1,2\n", "neither XML nor");
        add("foreign XML", "<testsuite/>", "Line 1: the XML holds <testsuite>");
        add("the page for browsers", "<!DOCTYPE html>\n<html><body><br>", "the report for browsers");
        add("foreign JSON", "{\"trees\": []}", "not a mutation report");
        add("cut XML", pit.substr(0, pit.size() - 60), "Line 4: the XML is cut off");
        add("cut between mutations", pit.substr(0, pit.size() - 13), "the XML is cut off");
        add("two reports", pit + "<mutations/>", "Line 6: a second report");
        add("cut JSON", "{\n\"files\": {", "line 2");
        add("deep JSON", "{\"files\":" + std::string(200'000, '[') + std::string(200'000, ']') + "}",
            "not a mutation");
        add("no mutants", pitReport(""), "no mutants");
        add("entities",
            "<!DOCTYPE m [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'><!ENTITY c SYSTEM "
            "'p/A.java'>]>\n<mutations>&b;&c;</mutations>",
            "declares XML entities");
        add("missing field", pitReport("<mutation status='KILLED'/>"),
            "Line 3: the mutation has no <lineNumber>");
        add("past the end", pitReport(pitMutation("p", 4)), "line 4 of p/A.java, which has 3 lines");
        add("blank line", pitReport(pitMutation("p", 2)), "line 2 of p/A.java, which is blank");
        add("past its own source", withMutant({9}), "line 9 of f.js");
        add("negative line", withMutant({-1}), "f.js, mutant 2: its start line");
        add("odd status", withMutant({.line = 1, .status = "Eaten"}), "f.js, mutant 2: its status \"Eaten\"");
    }

    void theFileAndThePlaceAreNamed()
    {
        QFETCH(std::string, text);
        QFETCH(std::string, cause);
        const std::string message = refusal({"history", save(m_folder / "report", text)});
        VERIFY_CONTAINS(message, (m_folder / "report").string());
        VERIFY_CONTAINS(message, cause);
    }

    void reportsAsWindowsSavesThemGiveTheCleanResult()
    {
        for (const std::string &clean : {pitReport(pitMutation("p", 1, "t")), withMutant({3, {"t"}})}) {
            const QString windows = "\uFEFF" + QString::fromStdString(clean).replace("\n", "\r\n");
            const std::string wide(reinterpret_cast<const char *>(windows.utf16()), windows.size() * 2);
            const QJsonValue result =
                cliJson({"history", save(m_folder / "a", clean), save(m_folder / "b", windows.toStdString()),
                         save(m_folder / "c", wide)});
            QCOMPARE(result["brittleness"], 0);
            QCOMPARE(result["mse"], 0);
        }
    }

    void mixedKindsAndOverwritingAreRefused()
    {
        const std::string pit = save(m_folder / "pit.xml", pitReport(pitMutation("p", 1)));
        VERIFY_CONTAINS(refusal({"history", pit, save(m_folder / "s.json", withMutant({3}))}),
                        "another kind");
        VERIFY_CONTAINS(refusal({"history", pit, "--suite", pit}), "not overwritten");
        VERIFY_CONTAINS(refusal({"history", pit, "--start", "7"}), "names no version");
    }
};

LATENTLENS_TEST(BadReportsTest)
#include "BadReportsTest.moc"
