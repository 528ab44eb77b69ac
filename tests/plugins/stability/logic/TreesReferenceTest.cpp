#include "core/base/Files.h"
#include "plugins/stability/model/ReadEnsemble.h"
#include "plugins/stability/samples/Samples.h"
#include "tests/app/Cli.h"

#include <sstream>

using namespace latentlens;
using namespace latentlens::stability;
using namespace latentlens::test;

class TreesReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void thePublishedDumpHasItsVerifiedErrors()
    {
        const QJsonValue result = cliJson(
            {"stability", "--model", referencePath("trees/xgboost-dump/breast_cancer_robust.0008.json"),
             "--data", referencePath("trees/xgboost-dump/example_breast_cancer0.libsvm"), "--epsilon", "0.3",
             "--sweep", "3", "--base-margin", "0"});
        QList<double> shares;
        for (const QJsonValue range : result["sweep"].toArray())
            shares.append(range["robust"].toDouble());
        QCOMPARE(shares, QList<double>({1, 0.99, 0.94, 0.87}));
        QCOMPARE(result["count"], 100);
    }

    void thePublishedLightGbmModelHasItsScores()
    {
        const Ensemble ensemble = readEnsemble(referencePath("trees/lightgbm/lgmulticlass.model"));
        const Samples samples({referencePath("trees/lightgbm/multiclass_test.tsv")}, ensemble,
                              Progress::none());
        QCOMPARE(samples.chosen().size(), 500U);
        QCOMPARE(samples.label(1), 4);
        std::istringstream published(
            readFile(referencePath("trees/lightgbm/lgmulticlass_true_raw_predictions.txt")));
        for (const std::int64_t sample : samples.chosen()) {
            for (const double score : ensemble.scores(samples.features(sample))) {
                double expected = NAN;
                published >> expected;
                VERIFY_NEAR(score, expected, 1e-12);
            }
        }
    }
};

LATENTLENS_TEST(TreesReferenceTest)
#include "TreesReferenceTest.moc"
