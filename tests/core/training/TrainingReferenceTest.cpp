#include "core/base/Files.h"
#include "core/data/ArrayFiles.h"
#include "core/metrics/GammaFit.h"
#include "tests/core/training/Support.h"

using namespace latentlens;
using namespace latentlens::test;

class TrainingReferenceTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

private slots:
    void fitsThePublishedThresholds()
    {
        for (const std::string name : {"mnist", "svhn"}) {
            const RowMatrix losses = readNpyMatrix(referencePath("validity/" + name + "_losses.npy"));
            const GammaFit fit = fitGamma({losses.data(), std::size_t(losses.size())}).value();
            const QJsonObject published =
                parseJson(readFile(referencePath("validity/" + name + "_thresholds.json"))).toObject();
            QCOMPARE(published.size(), 7);
            for (const QString &quantile : published.keys())
                VERIFY_NEAR(fit.exceededBy(1 - quantile.toDouble()) / published[quantile].toDouble(), 1,
                            1e-5);
        }
    }

    void leNetLearnsMnist()
    {
        const QJsonValue result =
            runVerb("train", {{"train", referencePath("mnist")}, {"out", m_folder / "lenet.pt"}});
        QCOMPARE(result["test"]["count"], 10'000);
        QVERIFY(result["test"]["accuracy"].toDouble() >= 0.985);
    }

    void theStnLearnsSigns()
    {
        const QJsonValue result = runVerb("train", {{"arch", "stn"},
                                                    {"train", fixturePath("signs/GTSRB")},
                                                    {"epochs", "3"},
                                                    {"batch-size", "32"},
                                                    {"out", m_folder / "stn.pt"}});
        // Chance is one in 43.
        QVERIFY(result["test"]["accuracy"].toDouble() > 0.4);
    }
};

LATENTLENS_TEST(TrainingReferenceTest)
#include "TrainingReferenceTest.moc"
