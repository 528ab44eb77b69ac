#include "tests/app/Cli.h"

using namespace latentlens;
using namespace latentlens::test;

class CorrelateReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void thePapersPointsGiveItsFiguresOnlyWhenPooled()
    {
        std::vector<double> withinSets;
        for (const auto &[name, r] : {std::pair("MNIST", 0.7713), {"SVHN", 0.8778}, {"GTSRB", 0.9747}}) {
            const QJsonValue scores =
                cliJson({"correlate", "--table", referencePath("paper/figure4_points.csv"), "--where",
                         std::string("dataset=") + name})["scores"];
            QCOMPARE(scores.toObject().keys(), (QStringList{"dsc", "lscd"}));
            VERIFY_NEAR(scores["lscd"]["pooled"]["r"].toDouble(), r, 5e-5);
            for (const QJsonValue set : scores["lscd"]["by_set"].toObject())
                withinSets.push_back(set["r"].toDouble());
        }
        QCOMPARE(withinSets.size(), 15U);
        VERIFY_NEAR(std::ranges::min(withinSets), -0.34, 0.005);
        VERIFY_NEAR(std::ranges::max(withinSets), 0.44, 0.005);
    }
};

LATENTLENS_TEST(CorrelateReferenceTest)
#include "CorrelateReferenceTest.moc"
