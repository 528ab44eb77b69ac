#include "core/metrics/Correlation.h"
#include "core/base/Files.h"
#include "tests/support/TestSupport.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace latentlens;
using namespace latentlens::test;

namespace {

using Numbers = std::vector<double>;

Numbers numbersOf(const QJsonValue &list)
{
    Numbers numbers;
    for (const QJsonValue value : list.toArray())
        numbers.push_back(value.toDouble());
    return numbers;
}

void verifyEqual(const Correlation &ours, const QJsonValue &theirs)
{
    VERIFY_NEAR(ours.r, theirs["r"].toDouble(), 1e-10);
    VERIFY_NEAR(ours.p / theirs["p"].toDouble(), 1, 1e-7);
}

} // namespace

class CorrelationTest : public QObject
{
    Q_OBJECT

private slots:
    void matchesSciPy_data()
    {
        QTest::addColumn<QString>("name");
        for (const char *name : {"few", "tied", "close", "loose"})
            QTest::newRow(name) << QString(name);
    }

    void matchesSciPy()
    {
        QFETCH(QString, name);
        const QJsonValue scipy = QJsonDocument::fromJson(
            QByteArray::fromStdString(readFile(fixturePath("correlations/scipy.json"))))[name];
        const Numbers x = numbersOf(scipy["x"]);
        const Numbers y = numbersOf(scipy["y"]);
        std::vector<int> groups;
        while (groups.size() < x.size())
            groups.push_back(int(groups.size() % 3));
        verifyEqual(pearson(x, y), scipy["pearson"]);
        VERIFY_NEAR(pearson(x, y).low, scipy["interval"][0].toDouble(), 1e-10);
        VERIFY_NEAR(pearson(x, y).high, scipy["interval"][1].toDouble(), 1e-10);
        verifyEqual(spearman(x, y), scipy["spearman"]);
        verifyEqual(partialCorrelation(x, y, numbersOf(scipy["fixed"])), scipy["partial"]);
        verifyEqual(correlationWithinGroups(x, y, groups), scipy["within"]);
        const FittedLine line = fitLine(x, y);
        VERIFY_NEAR(line.slope, scipy["line"][0].toDouble(), 1e-10);
        VERIFY_NEAR(line.intercept, scipy["line"][1].toDouble(), 1e-10);
        VERIFY_NEAR(line.predictionMargin(4), scipy["margin_at_4"].toDouble(), 1e-7);
        VERIFY_NEAR(heldOutError(x, y, groups), scipy["held_out"].toDouble(), 1e-9);
        VERIFY_NEAR(quantile(x, 0.8), scipy["quantile_80"].toDouble(), 1e-12);
    }

    void poolingCanTurnTheSign()
    {
        const Numbers x{0, 1, 2, 10, 11, 12};
        const Numbers y{2, 1, 0, 12, 11, 10};
        VERIFY_NEAR(pearson(x, y).r, 146.0 / 154, 1e-12);
        VERIFY_NEAR(correlationWithinGroups(x, y, std::vector{0, 0, 0, 1, 1, 1}).r, -1, 1e-12);
    }

    void theRanksIntervalIsBonettAndWrights()
    {
        const Correlation ranks = spearman(Numbers{1, 2, 3, 4, 50}, Numbers{2, 1, 4, 3, 5});
        VERIFY_NEAR(ranks.r, 0.8, 1e-12);
        VERIFY_NEAR(ranks.low, std::tanh(std::log(3.0) - 1.96 * std::sqrt(1.32 / 2)), 1e-4);
    }

    void pointsWithAGapAreLeftOut()
    {
        const Correlation found = pearson(Numbers{1, undefined, 2, 3, 4}, Numbers{1, 5, 3, 2, HUGE_VAL});
        QCOMPARE(found.n, 3);
        VERIFY_NEAR(found.r, 0.5, 1e-12);
        VERIFY_NEAR(found.p, 2.0 / 3, 1e-12);
        QCOMPARE(found.low, -1.0);
    }

    void whatCannotBeToldIsUndefined()
    {
        const Numbers tenths(7, 0.1);
        const Numbers rising{1, 2, 3, 4, 5, 6, 8};
        const Numbers other{3, 1, 4, 1, 5, 9, 2};
        QVERIFY(std::isnan(pearson(tenths, rising).r));
        QVERIFY(std::isnan(spearman(rising, tenths).p));
        QVERIFY(std::isnan(pearson({}, {}).r));
        QVERIFY(std::isnan(correlationWithinGroups({}, {}, {}).r));
        QVERIFY(std::isnan(correlationWithinGroups(rising, other, std::vector{0, 1, 2, 3, 4, 5, 6}).r));
        QVERIFY(std::isnan(fitLine(tenths, rising).slope));
        QVERIFY(std::isnan(fitLine(Numbers{1, 2}, Numbers{1, 3}).predictionMargin(1)));
        QVERIFY(std::isnan(heldOutError(rising, other, std::vector(7, 0))));
        QVERIFY(std::isnan(partialCorrelation(other, rising, rising).r));
        QCOMPARE(partialCorrelation(other, rising, tenths).r, pearson(other, rising).r);
        QCOMPARE(pearson(Numbers{1, 2}, Numbers{5, 3}).p, 1.0);
    }

    void hugeAndShiftedValuesLoseNothing()
    {
        VERIFY_NEAR(pearson(Numbers{1e200, 2e200, 3e200}, Numbers{1e12 + 1, 1e12 + 3, 1e12 + 2}).r, 0.5,
                    1e-12);
    }
};

LATENTLENS_TEST(CorrelationTest)
#include "CorrelationTest.moc"
