#include "core/metrics/GammaFit.h"
#include "core/verbs/Verbs.h"
#include "tests/core/training/Support.h"

using namespace latentlens;
using namespace latentlens::test;

class ValidateTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

private slots:
    void fitsAsSciPyDoes()
    {
        // scipy.stats.gamma.fit(values, floc=0), and its isf(0.01).
        const GammaFit fit = fitGamma(std::vector<float>{0.5, 1, 2, 2, 7}).value();
        VERIFY_NEAR(fit.shape, 1.4308623339, 1e-8);
        VERIFY_NEAR(fit.scale, 1.7471981342, 1e-8);
        VERIFY_NEAR(fit.exceededBy(0.01), 9.6659583095, 1e-7);
        VERIFY_NEAR(fit.shareBelow(9.6659583095), 0.99, 1e-8);
        for (const std::vector<float> &values : {std::vector<float>(), {3, 3, 3}, {0, 1}, {-1, 2}})
            QVERIFY(!fitGamma(values));
    }

    void findsThePlantedNoiseAndScoresWithoutIt()
    {
        const Arguments project{{"project", m_folder / "project"}};
        const QJsonValue analysed =
            runVerb("analyze", project + Arguments{{"model", sourcePath("resources/sample/lenet5.pt")},
                                                   {"train", fixture("train.npz")},
                                                   {"set", "noisy=" + fixture("noisy.npz")},
                                                   {"set", "clean=" + fixture("clean.npz")},
                                                   {"metrics", "lscd,dsc"}});
        struct Watcher : Context
        {
            int epochs = 0;
            void show(const Result & /*result*/) override { ++epochs; }
        } watcher;
        const Arguments arguments = project + Arguments{{"set", "noisy"}, {"epochs", "12"}};
        const Result result = findAnalysis("validate").run(arguments, watcher);
        const QJsonValue json = parseJson(result.json);
        const QJsonValue noisy = json["sets"]["noisy"];
        QCOMPARE(json["nominal"]["count"], 300);
        QCOMPARE(noisy["valid"], 100);
        for (const QJsonValue invalid : noisy["invalid"].toArray())
            QVERIFY(invalid["sample"].toString().toInt() >= 100);
        for (const char *score : {"accuracy", "lscd", "lscd_ratio", "dsc"}) {
            VERIFY_NEAR(noisy["all"][score].toDouble(-1), analysed["sets"]["noisy"][score].toDouble(), 1e-4);
            VERIFY_NEAR(noisy["valid_only"][score].toDouble(-1), analysed["sets"]["clean"][score].toDouble(),
                        1e-4);
        }
        QCOMPARE(result.imageSets.size(), 3U);
        VERIFY_CONTAINS(result.imageSets[0].title, "unfamiliar");
        VERIFY_CONTAINS(result.imageSets[1].title, "too badly");
        QCOMPARE(result.imageSets[1].entries.at(0).pictures.at(1).rows, 28);

        const QJsonValue stricter =
            parseJson(findAnalysis("validate").run(arguments + Arguments{{"rate", "0.2"}}, watcher).json);
        QCOMPARE(watcher.epochs, 12); // The second run trained nothing.
        QCOMPARE(stricter["gamma"], json["gamma"]);
        VERIFY_NEAR(stricter["nominal"]["invalid_share"].toDouble(), 0.2, 0.07);
        VERIFY_CONTAINS(refusalOf("validate", project + Arguments{{"set", "absent"}}), "noisy");
    }

    void refusesTooFewImages()
    {
        const Arguments project{{"project", m_folder / "tiny"}};
        runVerb("analyze", project + Arguments{{"model", sourcePath("resources/sample/lenet5.pt")},
                                               {"train", fixture("tiny.npz")},
                                               {"test", fixture("clean.npz")}});
        VERIFY_CONTAINS(refusalOf("validate", project), "45 different images");
    }
};

LATENTLENS_TEST(ValidateTest)
#include "ValidateTest.moc"
