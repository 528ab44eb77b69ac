#include "core/store/Campaigns.h"
#include "core/store/Verdicts.h"
#include "tests/core/training/Support.h"

#include <set>

using namespace latentlens;
using namespace latentlens::test;

class RetrainTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;
    const Arguments m_project{{"project", m_folder / "project"}};

    CampaignCases casesOf(const std::string &name) const
    {
        const auto project = Project::open(m_folder / "project");
        return readCases(*project, campaignNamed(*project, name));
    }

    static std::set<int> heldOut(const QJsonValue &result, const QString &campaign)
    {
        std::set<int> cases;
        for (const QJsonValue index : result["held_out"]["cases"][campaign].toArray())
            cases.insert(index.toInt());
        return cases;
    }

private slots:
    void initTestCase()
    {
        runVerb("train", {{"train", fixture("train.npz")},
                          {"out", m_folder / "model.pt"},
                          {"epochs", "4"},
                          {"batch-size", "32"},
                          {"learning-rate", "0.005"}});
        runVerb("analyze", m_project + Arguments{{"model", m_folder / "model.pt"},
                                                 {"train", fixture("train.npz")},
                                                 {"test", fixture("test.npz")}});
        VERIFY_CONTAINS(refusalOf("retrain", m_project), "Run fuzz first");
        for (const char *set : {"test", "train"})
            runVerb("fuzz", m_project + Arguments{{"name", std::string("from-") + set},
                                                  {"set", set},
                                                  {"criterion", "random"},
                                                  {"iterations", "600"}});
    }

    void learnsCasesOfOriginalsThatItNeverSaw()
    {
        const QJsonValue result = runVerb("retrain", m_project + Arguments{{"unreviewed", "true"},
                                                                           {"batch-size", "32"},
                                                                           {"learning-rate", "0.003"},
                                                                           {"epochs", "6"}});
        const QJsonValue held = result["held_out"];
        QCOMPARE(held["before"].toDouble(-1), 0.0);
        QVERIFY2(held["after"].toDouble() > held["control"].toDouble() + 0.1,
                 QJsonDocument(held.toObject()).toJson().constData());

        std::map<std::string, std::array<std::set<int>, 2>> originals; // Taught, and held out.
        for (const std::string name : {"from-test", "from-train"}) {
            const CampaignCases cases = casesOf(name);
            const std::set<int> judged = heldOut(result, name.c_str());
            for (int index = 0; index < std::ssize(cases.cases); ++index)
                originals[name][judged.contains(index)].insert(cases.cases[index].original);
            QVERIFY(!judged.empty());
            for (const int original : originals[name][1])
                QVERIFY(!originals[name][0].contains(original));
        }
        QCOMPARE(result["training_count"].toInt(), 1500 - int(originals["from-train"][1].size()));
        QCOMPARE(result["sets"]["test"]["count"].toInt(), 400 - int(originals["from-test"][0].size()));
        QCOMPARE(runVerb("inspect", {{"path", m_folder / "project/retrained.pt"}})["format"], "TorchScript");
    }

    void takesOnlyRealFailuresOfTheChosenClasses()
    {
        const Arguments arguments =
            m_project +
            Arguments{
                {"set", "from-test"}, {"class", "6"}, {"class", "2"}, {"epochs", "1"}, {"force", "true"}};
        VERIFY_CONTAINS(refusalOf("retrain", arguments), "is reviewed as a real failure");

        const CampaignCases cases = casesOf("from-test");
        std::array<std::vector<int>, 2> halves;
        for (int index = 0; index < std::ssize(cases.cases); ++index)
            halves[index % 2].push_back(index);
        const auto project = Project::open(m_folder / "project");
        VerdictStore verdicts(*project, cases.campaign);
        verdicts.add({.verdict = CaseVerdict::RealFailure, .cases = halves[0]});
        verdicts.add({.verdict = CaseVerdict::InvalidImage, .cases = halves[1]});

        const QJsonValue result = runVerb("retrain", arguments + Arguments{{"threads", "1"}});
        const std::set<int> judged = heldOut(result, "from-test");
        QVERIFY(std::ranges::includes(halves[0], judged));
        for (int label = 0; label < 10; ++label) {
            const auto taught = std::ranges::count_if(halves[0], [&](int index) {
                return cases.cases[index].label == label && (label == 6 || label == 2) &&
                       !judged.contains(index);
            });
            QCOMPARE(result["held_out"]["per_class"][label]["taught"].toInt(-1), int(taught));
        }
        QCOMPARE(
            runVerb("retrain", arguments + Arguments{{"threads", "2"}, {"unreviewed", "true"}})["held_out"],
            result["held_out"]);
    }

    void leavesOutWhatTheValidatorRejects()
    {
        const Arguments campaign = m_project + Arguments{{"set", "from-train"}};
        const QJsonValue validity =
            runVerb("validate", campaign + Arguments{{"epochs", "3"}, {"rate", "0.3"}})["sets"]["from-train"];
        const CampaignCases cases = casesOf("from-train");
        const int valid = validity["valid"].toInt();
        QVERIFY(valid > 0 && valid < std::ssize(cases.cases));
        QVERIFY(validity["all"]["mean_ssim"].toDouble() > 0);
        for (const QJsonValue invalid : validity["invalid"].toArray())
            QVERIFY(cases.validity(invalid["sample"].toString().toInt()) == Validity::Invalid);

        const QJsonValue result = runVerb(
            "retrain", campaign + Arguments{{"unreviewed", "true"}, {"epochs", "1"}, {"force", "true"}});
        QCOMPARE(result["taught"]["count"].toInt() + result["held_out"]["count"].toInt(), valid);
        VERIFY_CONTAINS(refusalOf("retrain", campaign + Arguments{{"unreviewed", "true"},
                                                                  {"out", m_folder / "model.pt"}}),
                        "The project needs this file");
    }
};

LATENTLENS_TEST(RetrainTest)
#include "RetrainTest.moc"
