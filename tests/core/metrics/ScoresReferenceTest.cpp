#include "core/base/Files.h"
#include "core/metrics/Surprise.h"
#include "tests/core/metrics/Samples.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <algorithm>
#include <numeric>

using namespace latentlens;
using namespace latentlens::test;

class ScoresReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void surpriseMatchesThePublishedNetworks_data()
    {
        QTest::addColumn<QString>("network");
        QTest::newRow("MNIST, by the tree") << "mnist_lenet5";
        QTest::newRow("GTSRB, by products") << "gtsrb_stn";
    }

    void surpriseMatchesThePublishedNetworks()
    {
        QFETCH(QString, network);
        const QJsonValue expected = QJsonDocument::fromJson(
            QByteArray::fromStdString(readFile(referencePath("models/expected.json"))))[network];
        const std::filesystem::path folder = fixturePath("published-logits") / network.toStdString();
        const std::vector<float> dsa =
            distanceSurprise(readLogits(folder / "test").view(), readLogits(folder / "train").view());
        for (int row = 0; row < 5; ++row)
            VERIFY_NEAR(dsa[row], expected["test_dsa"]["first"][row].toDouble(), 2e-5);
        VERIFY_NEAR(std::ranges::min(dsa), expected["test_dsa"]["min"].toDouble(), 2e-5);
        VERIFY_NEAR(std::ranges::max(dsa), expected["test_dsa"]["max"].toDouble(), 5e-5);
        VERIFY_NEAR(std::accumulate(dsa.begin(), dsa.end(), 0.0) / dsa.size(),
                    expected["test_dsa"]["mean"].toDouble(), 1e-5);
        QCOMPARE(surpriseCoverage(dsa).share, expected["test_dsc_upper_2"].toDouble());
        QCOMPARE(surpriseCoverage(dsa, {SurpriseBuckets::Rule::OwnRange}).share,
                 expected["test_dsc_own_range"].toDouble());
    }
};

LATENTLENS_TEST(ScoresReferenceTest)
#include "ScoresReferenceTest.moc"
