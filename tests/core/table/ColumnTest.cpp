#include "core/table/SampleTable.h"
#include "tests/support/TestSupport.h"

#include <numeric>

using namespace latentlens;
using Texts = std::vector<std::string>;
using Codes = std::vector<int>;

class ColumnTest : public QObject
{
    Q_OBJECT

private slots:
    void textsKeepTheirSpellingAndSortAsPeopleDo()
    {
        const SampleColumn words = SampleColumn::ofTexts("site", Texts{"s10", "", "s9", "s10"});
        QCOMPARE(words.values, (Texts{"s9", "s10"}));
        QCOMPARE(words.codes, (Codes{1, -1, 0, 1}));
        QVERIFY(!words.isNumeric());
        const SampleColumn numbers = SampleColumn::ofTexts("gain", Texts{"0.50", "-2", "0.125"});
        QCOMPARE(numbers.values, (Texts{"-2", "0.125", "0.50"}));
        QCOMPARE(numbers.asNumbers(), (std::vector{0.5F, -2.0F, 0.125F}));
    }

    void aPartHasGapsInTheColumnsThatItLacks()
    {
        const std::vector first{SampleColumn::ofTexts("site", Texts{"b", "a"}), SampleColumn{"dsa", {1, 2}}};
        const std::vector last{SampleColumn::ofTexts("site", Texts{"c", "a"})};
        const std::vector whole = stackColumns(std::vector<ColumnsPart>{{first, 2}, {{}, 1}, {last, 2}});
        QCOMPARE(whole.at(0).values, (Texts{"a", "b", "c"}));
        QCOMPARE(whole[0].codes, (Codes{1, 0, -1, 2, 0}));
        QCOMPARE(whole.at(1).text(1), "2");
        QCOMPARE(whole[1].text(4), "");
        QCOMPARE(groupsOf(whole[0]).text(2), "(none)");
    }

    void manyNumbersAreGroupedInEighths()
    {
        SampleColumn column{"age", std::vector<float>(16)};
        std::iota(column.numbers.begin(), column.numbers.end(), 1);
        const SampleColumn groups = groupsOf(column);
        QCOMPARE(groups.values.size(), 8U);
        QCOMPARE(groups.text(0), "1 to 2");
        QCOMPARE(groups.text(14), "15 to 16");
        QCOMPARE(groupsOf(column.rows(Codes{9, 1})).values, (Texts{"2", "10"}));
    }

    void timestampsKeepTheirDigits()
    {
        Texts stamps;
        for (int second = 0; second < 16; ++second)
            stamps.push_back(std::to_string(1'700'000'000 + second));
        QCOMPARE(groupsOf(SampleColumn::ofTexts("taken", stamps)).text(2), "1700000002 to 1700000003");
    }

    void copiesShareTheirVectors()
    {
        SampleTable table = tableOfAnswers(RowMatrix{{1, 2}, {3, 4}});
        const SampleTable copy = table;
        QCOMPARE(copy.vectors.data(), table.logits.data());
        table.vectors = RowMatrix{{5}, {6}};
        QVERIFY(copy.vectorsAreLogits() && !table.vectorsAreLogits());
        QCOMPARE(copy.vectors(1, 0), 3.0F);
    }
};

LATENTLENS_TEST(ColumnTest)
#include "ColumnTest.moc"
