#include "core/extraction/ClassMap.h"
#include "tests/support/TestSupport.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

using Names = std::vector<std::string>;
using Classes = std::vector<int>;

DatasetInfo folders(Names names)
{
    return {.path = "folders", .labelNames = std::move(names)};
}

DatasetInfo numbers(Names names)
{
    return {.path = "array", .labelNames = std::move(names), .labelsAreIndices = true};
}

} // namespace

class ClassMapTest : public QObject
{
    Q_OBJECT

private slots:
    void aClassMissingFromOneSetShiftsNothing()
    {
        const DatasetInfo train = folders({"ant", "bee", "cat"});
        const DatasetInfo test = folders({"ant", "cat"});
        const std::vector maps = possibleClassMaps({{&train, &test}, 3});
        QCOMPARE(maps.size(), 1U);
        QCOMPARE(maps[0].classOfLabel[1], Classes({0, 2}));
    }

    void mixedCaseHasTwoOrders()
    {
        const DatasetInfo train = folders({"ant", "Bee", "cat"});
        const std::vector maps = possibleClassMaps({{&train}, 3});
        QCOMPARE(maps.size(), 2U);
        QCOMPARE(maps[0].names, Names({"Bee", "ant", "cat"}));
        QCOMPARE(maps[1].names, Names({"ant", "Bee", "cat"}));
    }

    void givenNamesDecide()
    {
        const DatasetInfo train = folders({"ankle_boot", "Coat"});
        const std::vector maps = possibleClassMaps({{&train}, 3, {"Coat", "Dress", "Ankle boot"}, true});
        QCOMPARE(maps.size(), 1U);
        QCOMPARE(maps[0].classOfLabel[0], Classes({2, 0}));
    }

    void aNameThatIsNotListedIsRefused()
    {
        const DatasetInfo train = folders({"cat", "dgo"});
        VERIFY_CONTAINS(errorOf([&] { possibleClassMaps({{&train}, 2, {"cat", "dog"}}); }),
                        "\"dgo\" is not among");
    }

    void aTablesNumbersMeanTheFoldersOfThoseNames()
    {
        const DatasetInfo train = folders({"1", "2", "10"});
        const DatasetInfo test = numbers({"2", "10"});
        const std::vector maps =
            possibleClassMaps({.sets = {&train, &test}, .outputs = 3, .order = ClassOrder::Text});
        QCOMPARE(maps[0].classOfLabel[0], Classes({0, 2, 1}));
        QCOMPARE(maps[0].classOfLabel[1], Classes({2, 1}));
    }

    void numbersWithGapsKeepTheirOutputs()
    {
        const DatasetInfo train = numbers({"0", "3"});
        const ClassMap map = possibleClassMaps({{&train}, 4}).front();
        QCOMPARE(map.classOfLabel[0], Classes({0, 3}));
        QCOMPARE(map.names, Names({"0", "1", "2", "3"}));
    }

    void labelsFromOneGetAHintThatWorks()
    {
        const DatasetInfo train = numbers({"1", "2", "3"});
        const std::string error = errorOf([&] { possibleClassMaps({{&train}, 3}); });
        VERIFY_CONTAINS(error, "label 3 (the sets have 3 classes), but the model has 3 outputs");
        VERIFY_CONTAINS(error, "--first-label 1");
        const ClassMap map = possibleClassMaps({.sets = {&train}, .outputs = 3, .firstLabel = 1}).front();
        QCOMPARE(map.classOfLabel[0], Classes({0, 1, 2}));
        QCOMPARE(map.names, Names({"1", "2", "3"}));
    }

    void moreFoldersThanOutputsAreRefusedWithBothCounts()
    {
        const DatasetInfo train = folders({"a", "b", "c"});
        VERIFY_CONTAINS(errorOf([&] { possibleClassMaps({{&train}, 2}); }),
                        "3 classes, but the model has 2 outputs");
    }

    void oneClassInTwoSpellingsIsNamed()
    {
        const DatasetInfo train = folders({"bus", "car"});
        const DatasetInfo test = folders({"Bus", "car"});
        VERIFY_CONTAINS(errorOf([&] { possibleClassMaps({{&train, &test}, 2}); }),
                        "\"Bus\" is spelt \"bus\"");
    }

    void vectorsTakeTheirLabelsAsTheyAre()
    {
        const DatasetInfo train = numbers({"7", "1001"});
        const DatasetInfo test = numbers({"20", "1001"});
        const ClassMap map = possibleClassMaps({{&train, &test}}).front();
        QCOMPARE(map.names, Names({"7", "20", "1001"}));
        QCOMPARE(map.classOfLabel[1], Classes({1, 2}));
    }
};

LATENTLENS_TEST(ClassMapTest)
#include "ClassMapTest.moc"
