#include "core/metrics/Anova.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/metrics/Regression.h"
#include "tests/support/TestSupport.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>
#include <ranges>

using namespace latentlens;
using namespace latentlens::test;

namespace {

using Groups = std::vector<std::vector<double>>;

/// From print_statsmodels.py.
QJsonValue peer(const char *key)
{
    static const QJsonDocument all = QJsonDocument::fromJson(
        QByteArray::fromStdString(readFile(sourcePath("tests/core/metrics/statsmodels.json"))));
    return all[key];
}

Groups groupsOf(const char *key)
{
    Groups groups;
    for (const QJsonValue group : peer(key).toArray()) {
        groups.emplace_back();
        for (const QJsonValue value : group.toArray())
            groups.back().push_back(value.toDouble());
    }
    return groups;
}

bool matches(std::initializer_list<double> ours, const QJsonValue &theirs)
{
    return std::ranges::equal(ours, theirs.toArray(), [](double our, const QJsonValue &their) {
        return std::abs(our / their.toDouble() - 1) < 1e-8;
    });
}

bool matches(const Coefficient &ours, const QJsonValue &theirs)
{
    return matches({ours.value, ours.standardError, ours.p}, theirs);
}

std::string lettersOf(const Groups &groups)
{
    std::string text;
    for (const std::vector<std::string> &letters : tukeyLetters(oneWayAnova(groups), 0.05))
        text += join(letters, "") + ';';
    return text;
}

} // namespace

class AnovaTest : public QObject
{
    Q_OBJECT

private slots:
    void quantilesMatchTheTablesAndSciPy()
    {
        VERIFY_NEAR(studentisedRangeQuantile(0.95, 3, 10), 3.877, 0.001);
        VERIFY_NEAR(studentisedRangeQuantile(0.95, 7, HUGE_VAL), 4.170, 0.001);
        for (const std::vector<double> &row : groupsOf("quantiles"))
            VERIFY_NEAR(studentisedRangeQuantile(row[0], int(row[1]), row[2]) / row[3], 1, 1e-6);
    }

    void anovaMatchesSciPy()
    {
        const Anova anova = oneWayAnova(groupsOf("y"));
        QVERIFY(matches({anova.f, anova.p}, peer("anova")));
    }

    void groupsShareALetterExactlyWhereStatsmodelsKeepsThemTogether()
    {
        const Anova anova = oneWayAnova(groupsOf("y"));
        for (const double alpha : {0.001, 0.01, 0.05, 0.3}) {
            const auto letters = tukeyLetters(anova, alpha);
            int pair = 0;
            for (std::size_t one = 0; one < letters.size(); ++one) {
                for (std::size_t other = one + 1; other < letters.size(); ++other) {
                    const bool share =
                        std::ranges::find_first_of(letters[one], letters[other]) != letters[one].end();
                    QCOMPARE(share, peer("tukey_p")[pair++].toDouble() > alpha);
                }
            }
        }
    }

    void lettersRunDownFromTheHighestMean()
    {
        // The residual variance is 1, so means differ beyond q(3, 6) / sqrt(3) = 2.505.
        QCOMPARE(lettersOf({{-1, 0, 1}, {3, 4, 5}, {1, 2, 3}}), "b;a;ab;");
        QCOMPARE(lettersOf({{0.1, 0.1, 0.1}, {0.1, 0.1}}), "a;a;");
        QCOMPARE(lettersOf({{1, 1}, {2, 2}}), "b;a;");
        QCOMPARE(lettersOf({{1, 2}}), "a;");
        QCOMPARE(lettersOf({{1}, {2}}), ";;");
        QVERIFY(std::isnan(oneWayAnova(Groups{{0.1, 0.1, 0.1}, {0.1, 0.1}}).p));
    }

    void regressionsMatchStatsmodels()
    {
        const Groups x = groupsOf("x");
        const Groups y = groupsOf("y");
        const Regression pooled = regress(std::ranges::to<std::vector>(std::views::join(x)),
                                          std::ranges::to<std::vector>(std::views::join(y)));
        QVERIFY(matches(pooled.intercept, peer("pooled")[0]));
        QVERIFY(matches(pooled.slope, peer("pooled")[1]));

        const GroupedRegression grouped = regressByGroup(x, y);
        QVERIFY(matches(grouped.commonSlope, peer("common_slope")));
        QVERIFY(matches(grouped.ofReference.intercept, peer("reference")[0]));
        QVERIFY(matches(grouped.ofReference.slope, peer("reference")[1]));
        QVERIFY(matches({pooled.rSquared, grouped.ofReference.rSquared}, peer("r_squared")));
        QVERIFY(matches({grouped.interactionF, grouped.interactionP}, peer("interaction_test")));
        for (int group = 1; group < std::ssize(x); ++group) {
            QVERIFY(matches(grouped.terms[group].offset, peer("offsets")[group - 1]));
            QVERIFY(matches(grouped.terms[group].interaction, peer("interactions")[group - 1]));
        }
    }

    void aConstantXHasNoSlope()
    {
        const Groups x{{0.1, 0.1, 0.1}, {0, 1, 2}};
        const Groups y{{1, 2, 4}, {1, 3, 5.5}};
        QVERIFY(std::isnan(regress(x[0], y[0]).slope.value));
        const GroupedRegression grouped = regressByGroup(x, y);
        QCOMPARE(grouped.reference, 1);
        QCOMPARE(grouped.commonSlope.value, 2.25);
        QVERIFY(std::isnan(grouped.interactionP));
    }
};

LATENTLENS_TEST(AnovaTest)
#include "AnovaTest.moc"
