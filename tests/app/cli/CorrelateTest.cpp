#include "tests/app/PlantedMutants.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

constexpr const char *pointsText = "split,ms,lscd\na,0.2,0\na,0.1,1\na,0,2\nb,1,8\nb,0.9,9\nb,0.8,10\n";
constexpr double pointsR = 92.0 / 100;

QJsonValue entryWith(const QJsonValue &list, const QString &key, const QString &value)
{
    for (const QJsonValue entry : list.toArray()) {
        if (entry[key] == value)
            return entry;
    }
    return {};
}

void verifyAgreements(const std::function<QJsonValue(const QString &)> &ours, const QJsonValue &theirs)
{
    for (const QString score : {"lscd", "lscd_ratio", "dsc", "accuracy"}) {
        QCOMPARE(ours(score)["n"].toInt(), theirs[score]["n"].toInt());
        VERIFY_NEAR(ours(score)["r"].toDouble(), theirs[score]["r"].toDouble(), 1e-6);
        VERIFY_NEAR(ours(score)["p"].toDouble() / theirs[score]["p"].toDouble(), 1, 1e-3);
    }
    VERIFY_NEAR(ours("dsc")["r_mean_over_buckets"].toDouble(), theirs["dsc_mean"].toDouble(), 1e-6);
}

} // namespace

class CorrelateTest : public QObject
{
    Q_OBJECT

    Words correlate() const { return {"correlate", "--project", m_folder / "project"}; }

    Words correlateTable(const std::string &text) const
    {
        writeFile(m_folder / "points.csv", text);
        return {"correlate", "--table", m_folder / "points.csv"};
    }

    static void makeProject(const std::filesystem::path &folder)
    {
        cliJson(Words{"analyze", "--project", folder} + mutantStudyInputs());
        plantMutants(folder);
    }

private slots:
    void initTestCase()
    {
        makeProject(m_folder / "project");
        m_plain = cliJson(correlate());
        m_expected = expectedOfMutants();
    }

    void eachMutantIsScoredInItsOwnSpace()
    {
        for (const QString set : {"test", "hard"}) {
            const QStringList names = m_expected["figures"][set].toObject().keys();
            QCOMPARE(names.size(), 12);
            for (const QString &name : names) {
                const QJsonValue ours = entryWith(m_plain["mutants"], "name", name)["sets"][set];
                const QJsonValue theirs = m_expected["figures"][set][name];
                for (const QString key : {"mutation_score", "accuracy", "lscd", "lscd_ratio", "dsc"})
                    VERIFY_NEAR(ours[key].toDouble(-1), theirs[key].toDouble(), 1e-5);
                for (int label = 0; label < 4; ++label) {
                    const QJsonValue ofClass = ours["per_class"][label];
                    QCOMPARE(ofClass["mutation_score"].toDouble(), theirs["class_scores"][label].toDouble());
                    VERIFY_NEAR(ofClass["lscd"].toDouble(), theirs["class_lscd"][label].toDouble(), 1e-5);
                }
            }
        }
    }

    void theOriginalHasTheFiguresOfAnalyze()
    {
        const QJsonValue analysed =
            cliJson({"analyze", "--project", m_folder / "project", "--metrics", "dsc"});
        for (const QString key : {"count", "accuracy", "lscd", "lscd_ratio", "dsc"})
            QCOMPARE(m_plain["original"]["hard"][key].toDouble(-1), analysed["sets"]["hard"][key].toDouble());
    }

    void pooledAndWithinSetsMatchSciPy()
    {
        verifyAgreements([&](const QString &score) { return m_plain["scores"][score]["pooled"]; },
                         m_expected["pooled"]);
        for (const QString set : {"test", "hard"})
            verifyAgreements([&](const QString &score) { return m_plain["scores"][score]["by_set"][set]; },
                             m_expected["plain"][set]);
        QCOMPARE(m_plain["left_out"].toArray().size(), 1);
        QCOMPARE(m_plain["left_out"][0]["reason"].toString(), "It diverged. The loss is not finite.");
        VERIFY_CONTAINS(cli(correlate()).out, "Pooled over 2 sets");
    }

    void thePapersRulesListWhatTheyDrop()
    {
        const QJsonValue result = cliJson(correlate() + Words{"--preset", "paper"});
        for (const QString set : {"test", "hard"})
            verifyAgreements([&](const QString &score) { return result["scores"][score]["by_set"][set]; },
                             m_expected["paper"][set]);
        QCOMPARE(result["original"]["mixed"]["count"].toInt(), 120 + 35);
        QVERIFY(result["scores"]["lscd"]["by_set"]["mixed"]["n"].toInt() > 5);
        const auto reasonOf = [&](const QString &mutant) {
            return entryWith(result["left_out"], "mutant", mutant)["reason"].toString().toStdString();
        };
        VERIFY_CONTAINS(reasonOf("blind=2"), "no training sample of \"2\" right");
        VERIFY_CONTAINS(reasonOf("scale=30"), "Outlier: LSCD");
        const QJsonValue kept = cliJson(correlate() + Words{"--preset", "paper", "--drop", "none"});
        QCOMPARE(kept["scores"]["lscd"]["pooled"]["n"].toInt(), 36);
    }

    void gradedSetsFillTheViewByDataSet()
    {
        const QJsonValue sets = m_plain["by_data_set"]["sets"];
        const QJsonValue farthest = entryWith(sets, "name", "correct, distance 10/10");
        QCOMPARE(farthest["accuracy"].toDouble(), 1.0);
        for (const QString key : {"lscd", "mutation_score"})
            VERIFY_NEAR(farthest[key].toDouble(), m_expected["farthest_tenth"][key].toDouble(), 1e-5);
        QCOMPARE(entryWith(sets, "name", "50% hard")["count"].toInt(), 400);
        QCOMPARE(entryWith(sets, "name", "20% hard")["count"].toInt(), 500);
        QCOMPARE(m_plain["by_data_set"]["by_kind"]["mixing"]["n"].toInt(), 9);
        QVERIFY(m_plain["by_data_set"]["by_kind"]["mixing"]["r"].toDouble() > 0.9);
        QVERIFY(m_plain["by_data_set"]["held_out_error"].toDouble() > 0);
    }

    void aNewSetGetsAnEstimateAndNoMadeUpScore()
    {
        const ScratchFolder folder;
        makeProject(folder / "p");
        cliJson({"analyze", "--project", folder / "p", "--set", "new=" + mutantInput("new.npz")});
        const QJsonValue result = cliJson({"correlate", "--project", folder / "p"});
        const QJsonValue view = result["by_data_set"];
        const QJsonValue added = entryWith(view["sets"], "name", "new");
        QVERIFY(added["mutation_score"].isNull());
        QCOMPARE(added["estimate"].toDouble(),
                 view["line"]["intercept"].toDouble() +
                     view["line"]["slope"].toDouble() * added["lscd"].toDouble());
        QVERIFY(added["interval"][1].toDouble() > added["estimate"].toDouble());
        QCOMPARE(result["scores"]["lscd"]["pooled"]["r"], m_plain["scores"]["lscd"]["pooled"]["r"]);
        QVERIFY(findingOf(result, "sets-not-run").isObject());
    }

    void oneMutantComesWithTheInputsThatKillIt()
    {
        const Words words = correlate() + Words{"--mutant", "noise=7", "--set", "hard"};
        const QJsonValue result = cliJson(words);
        QJsonArray rows;
        for (const QJsonValue input : result["killing_inputs"].toArray()) {
            QVERIFY(input["original"] != input["mutant"]);
            rows.append(input["sample"].toString().toInt());
        }
        QCOMPARE(rows, m_expected["figures"]["hard"]["noise=7"]["killing_rows"].toArray());
        VERIFY_CONTAINS(cli(words).out, "Killing inputs");
        VERIFY_CONTAINS(refusal(correlate() + Words{"--mutant", "nobody"}), "such as \"noise=1\"");
        VERIFY_CONTAINS(refusal(correlate() + Words{"--mutant", "wild"}), "diverged");
    }

    void aMutantHasALayoutOfItsOwn()
    {
        const auto reach = [&](const Words &more) {
            const QJsonValue result = cliJson(Words{"layout", "--project", m_folder / "project"} + more);
            const QJsonValue position = result["centroids"][0]["position"];
            return std::hypot(position[0].toDouble(), position[1].toDouble(), position[2].toDouble());
        };
        VERIFY_NEAR(reach(Words{"--mutant", "scale=30"}) / reach({}), 30, 1.5);
    }

    void kindsAndSetsNarrowThePoints()
    {
        const QJsonValue result = cliJson(correlate() + Words{"--kind", "pre-training", "--set", "test"});
        QCOMPARE(result["scores"]["lscd"]["pooled"]["n"].toInt(), 10);
        VERIFY_CONTAINS(refusal(correlate() + Words{"--kind", "outside"}), "no finished outside mutants");
        VERIFY_CONTAINS(refusal(correlate() + Words{"--set", "train"}), "training set");
        VERIFY_CONTAINS(refusal({"correlate"}), "--table");
    }

    void theThreadCountChangesNothing()
    {
        const QJsonValue single = cliJson(correlate() + Words{"--threads", "1"});
        QCOMPARE(single["scores"], m_plain["scores"]);
        QCOMPARE(single["by_data_set"], m_plain["by_data_set"]);
    }

    void aDamagedMutantIsListedAndTheRestAreScored()
    {
        const ScratchFolder folder;
        makeProject(folder / "p");
        writeFile(Project::open(folder / "p")->runsOf("mutant-answers").front().folder / "latents.npy", "x");
        const QJsonValue result = cliJson({"correlate", "--project", folder / "p"});
        QCOMPARE(result["scores"]["lscd"]["pooled"]["n"].toInt(), 22);
        QCOMPARE(result["left_out"].toArray().size(), 2);
    }

    void writtenPointsAreReadBack()
    {
        const std::string file = m_folder / "written.csv";
        cliJson(correlate() + Words{"--out", file});
        const QJsonValue result = cliJson({"correlate", "--table", file});
        for (const QString score : {"lscd", "lscd_ratio", "dsc", "accuracy"})
            VERIFY_NEAR(result["scores"][score]["pooled"]["r"].toDouble(),
                        m_expected["pooled"][score]["r"].toDouble(), 1e-5);
        VERIFY_CONTAINS(refusal({"correlate", "--table", file, "--out", file}), "not overwritten");
    }

    void aTableIsReadAsPeopleSaveIt_data()
    {
        QTest::addColumn<QString>("text");
        QTest::newRow("plain") << pointsText;
        QTest::newRow("spreadsheet")
            << "\ufeffMy study\r\n\r\nSplit;LSCD;Mutation score;Note\r\na;0;20%;x\r\n"
               "a;1,0;10%;\r\na;2;0%;\r\nb;8;100%;\r\nb;9;90,0 %;\r\nb;10;80%;\r\n";
        QTest::newRow("pandas") << ",point,split,ms,lscd\n0,5,a,0.2,0\n1,6,a,0.1,1\n2,7,a,0,2\n3,5,b,1,8\n"
                                   "4,6,b,0.9,9\n5,7,b,0.8,10\n6,8,b,,3\n7,9,b,0.5,NaN\n";
    }

    void aTableIsReadAsPeopleSaveIt()
    {
        QFETCH(QString, text);
        const QJsonValue scores = cliJson(correlateTable(text.toStdString()))["scores"];
        QCOMPARE(scores.toObject().keys(), QStringList{"lscd"});
        VERIFY_NEAR(scores["lscd"]["pooled"]["r"].toDouble(), pointsR, 1e-12);
        VERIFY_NEAR(scores["lscd"]["by_set"]["b"]["r"].toDouble(), -1, 1e-12);
        VERIFY_NEAR(scores["lscd"]["within_sets"]["r"].toDouble(), -1, 1e-12);
    }

    void aTableOfSeveralDataSetsIsNotPooledSilently()
    {
        const Words words =
            correlateTable("dataset,split,ms,dsc\nA,t,0.1,1\nA,t,0.3,2\nA,t,0.2,3\nB,t,0.9,0\n");
        VERIFY_CONTAINS(cli(words).err, "--where dataset=A");
        VERIFY_NEAR(cliJson(words + Words{"--where", "dataset=A"})["scores"]["dsc"]["pooled"]["r"].toDouble(),
                    0.5, 1e-12);
        VERIFY_CONTAINS(refusal(words + Words{"--where", "dataset=C"}), "--where");
        VERIFY_CONTAINS(refusal(words + Words{"--where", "model=A"}), "columns");
    }

    void aFaultyTableIsRefusedWithItsLine()
    {
        const std::string good = pointsText;
        VERIFY_CONTAINS(refusal(correlateTable(good + "b,0.5,1O\n")), "Line 8 has \"1O\" in column \"lscd\"");
        VERIFY_CONTAINS(refusal(correlateTable(good + "b,50,1\n")), "no share");
        VERIFY_CONTAINS(refusal(correlateTable(good + "b,0.5,\"1,234\"\n")), "decimal mark");
        VERIFY_CONTAINS(refusal(correlateTable(good + ",0.5,1\n")), "Line 8 has nothing");
        VERIFY_CONTAINS(refusal(correlateTable("split,lscd\na,1\n")), "no column named ms");
        VERIFY_CONTAINS(refusal(correlateTable("split,ms\na,1\n")), "no column of scores");
        VERIFY_CONTAINS(refusal(correlateTable("split,ms,lscd,LSCD\na,1,2,3\n")), "more than one column");
        VERIFY_CONTAINS(cli(correlateTable(good + "Total,0.5,5\n")).err, "only one row");
    }

private:
    ScratchFolder m_folder;
    QJsonValue m_plain;
    QJsonValue m_expected;
};

LATENTLENS_TEST(CorrelateTest)
#include "CorrelateTest.moc"
