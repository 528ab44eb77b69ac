#include "core/base/Files.h"
#include "core/base/Random.h"
#include "core/base/Text.h"
#include "plugins/stability/model/ReadEnsemble.h"
#include "plugins/stability/proof/Verifier.h"
#include "tests/support/TestSupport.h"

using namespace latentlens;
using namespace latentlens::stability;
using namespace latentlens::test;

namespace {

std::filesystem::path model(const std::string &name)
{
    return sourcePath("tests/plugins/stability/models") / name;
}

std::string replaced(std::string text, const std::string &from, const std::string &to)
{
    return text.replace(text.find(from), from.size(), to);
}

} // namespace

class FormatsTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    std::string refusalOf(const std::string &text)
    {
        writeFile(m_folder / "model", text);
        const std::string message = errorOf([&] { readEnsemble(m_folder / "model"); });
        return message.starts_with((m_folder / "model").string()) ? message : "The file is not named.";
    }

private slots:
    void answersAreTheLibrarysOnAndAroundEachThreshold_data()
    {
        QTest::addColumn<QString>("file");
        for (const char *file :
             {"xgboost-binary.json", "xgboost-raw.json", "xgboost-multi.json", "xgboost-dart.json",
              "xgboost-pruned.json", "xgboost-pruned.dump.json", "xgboost-pruned.dump.txt",
              "lightgbm-binary.txt", "lightgbm-multi.txt", "catboost-binary.json", "catboost-multi.json",
              "catboost-depthwise.json", "sklearn-forest.json", "sklearn-extra.json"})
            QTest::newRow(file) << file;
    }

    void answersAreTheLibrarysOnAndAroundEachThreshold()
    {
        QFETCH(const QString, file);
        const Ensemble ensemble = readEnsemble(model(file.toStdString()), {{3, {0.5}}});
        const std::string expected = readFile(model(file.section('.', 0, 0).toStdString() + ".expected"));
        const std::vector<std::string> lines = split(expected.substr(0, expected.size() - 1), '\n');
        QVERIFY(lines.size() > 30);
        for (const std::string &line : lines) {
            std::vector<double> numbers;
            for (const std::string &word : split(line, ' '))
                numbers.push_back(parseNumber(word).value());
            const std::span point = std::span(numbers).first(3);
            QVERIFY2(ensemble.predict(point) == numbers[3], line.c_str());
            const std::vector<double> scores = ensemble.scores(point);
            for (std::size_t fromEnd = 1; fromEnd <= numbers.size() - 4; ++fromEnd)
                QVERIFY2(std::abs(scores.at(scores.size() - fromEnd) - numbers[numbers.size() - fromEnd]) <
                             2e-6,
                         line.c_str());
        }
    }

    void olderDropoutModelsKeepTheirWeights()
    {
        const std::string text = readFile(model("xgboost-dart.json"));
        const std::size_t start = text.find(",\"weight_drop\"");
        const std::string weights = text.substr(start, text.find(']', start) + 1 - start);
        std::string older = replaced(text, weights, "");
        older = replaced(older, R"("gradient_booster":{)", R"("gradient_booster":{"gbtree":{)");
        older = replaced(older, R"("name":"gbtree"})", R"("name":"gbtree"},"name":"dart")" + weights + "}");
        writeFile(m_folder / "older.json", older);
        const std::vector point{1.0, 0.9, -0.2};
        VERIFY_NEAR(readEnsemble(m_folder / "older.json").scores(point)[2],
                    readEnsemble(model("xgboost-dart.json")).scores(point)[2], 1e-6);
    }

    void namesComeWithTheModel()
    {
        const std::vector<std::string> vehicles{"bus", "car", "van"};
        QCOMPARE(readEnsemble(model("catboost-multi.json")).classNames, vehicles);
        QCOMPARE(readEnsemble(model("sklearn-forest.json")).classNames, vehicles);
        QCOMPARE(readEnsemble(model("sklearn-forest.json")).featureNames.at(1), "wheel base");
        QVERIFY(readEnsemble(model("lightgbm-multi.txt")).featureNames.empty());
    }

    void aPlainVoteFileComparesInDoubleAndMayNormalise()
    {
        writeFile(m_folder / "vote.json",
                  R"({"post_process": "divisor", "trees": [{"nb_inputs": 1, "nb_outputs": 2,
            "normalize": true, "left": [1, -1, -1], "right": [2, -1, -1], "feature": [0, -1, -1],
            "threshold": [0.1, -1, -1], "value": [[0, 0], [3, 1], [0, 5]]}]})");
        const Ensemble ensemble = readEnsemble(m_folder / "vote.json");
        QCOMPARE(ensemble.scores(std::vector{0.1}), std::vector({0.75, 0.25}));
        QCOMPARE(ensemble.scores(std::vector{std::nextafter(0.1, 1.0)}), std::vector({0.0, 1.0}));
    }

    void filesSavedOnWindowsReadTheSame()
    {
        for (const char *name : {"lightgbm-multi.txt", "xgboost-multi.json", "xgboost-pruned.dump.txt"}) {
            writeFile(m_folder / "windows",
                      "\xef\xbb\xbf" + join(split(readFile(model(name)), '\n'), "\r\n"));
            const std::vector point{1.0, 0.9, -0.2};
            QCOMPARE(readEnsemble(m_folder / "windows").scores(point),
                     readEnsemble(model(name)).scores(point));
        }
    }

    void whatCannotBeVerifiedIsRefusedByName()
    {
        for (const auto &[name, cause] : std::map<std::string, std::string>{
                 {"xgboost-categorical.json", "Categorical splits cannot be verified, and tree 0"},
                 {"xgboost-categorical.dump.json", "Categorical splits"},
                 {"xgboost-categorical.dump.txt", "Categorical splits cannot be verified, and line 2"},
                 {"lightgbm-categorical.txt", "Categorical splits cannot be verified, and tree 0"},
                 {"catboost-categorical.json", "Categorical splits"},
                 {"lightgbm-linear.txt", "Linear leaves"},
                 {"xgboost-linear.json", "Linear leaves"},
                 {"xgboost-vector.json", "vector leaves"},
                 {"lightgbm-zero.txt", "zero_as_missing"},
                 {"xgboost-regressor.json", "reg:squarederror"}})
            VERIFY_CONTAINS(refusalOf(readFile(model(name))), cause);
    }

    void foreignFilesGetTheirWayForward()
    {
        for (const auto &[text, cause] :
             std::map<std::string, std::string>{{"", "empty"},
                                                {"CBM1\x01", "format=\"json\""},
                                                {"{L\x01", "save_model(\"model.json\")"},
                                                {"\x80\x04\x95", "export_model.py sklearn:"},
                                                {"a,b\n1,2\n", "not a tree ensemble"},
                                                {R"({"name": "x"})", "not a tree ensemble"},
                                                {"{\n \"a\": oops}", "not JSON at line 2, column 7"},
                                                {std::string(100'000, '['), "nests deeper"}})
            VERIFY_CONTAINS(refusalOf(text), cause);
    }

    void damageIsNamedWithItsPlace()
    {
        const std::vector<std::array<std::string, 4>> cases{
            {"xgboost-binary.json", "\"left_children\":[1,3", "\"left_children\":[1,0",
             "node 1 of tree 0 leads to node 0 again"},
            {"xgboost-binary.json", "\"split_indices\":[0", "\"split_indices\":[3",
             "node 0 of tree 0 tests feature 3"},
            {"xgboost-binary.json", "\"tree_info\":[0", "\"tree_info\":[7",
             "model.tree_info[0] names a class"},
            {"xgboost-pruned.dump.txt", "yes=3", "yes=0", "cycle"},
            {"xgboost-pruned.dump.json", "\"yes\": 3", "\"yes\": 9", "tree 0 lacks node 9"},
            {"lightgbm-binary.txt", "left_child=2", "left_child=0", "cycle"},
            {"lightgbm-binary.txt", "left_child=2", "left_child=-9", "left_child of tree 0, in line 19"},
            {"lightgbm-binary.txt", "split_feature=0", "split_feature=8", "node 0 of tree 0 tests feature 8"},
            {"catboost-multi.json", "\"float_feature_index\": ", "\"float_feature_index\": 9",
             "of tree 0 tests feature 9"},
            {"catboost-multi.json", "\"leaf_values\": [", "\"leaf_values\": [1, ",
             "oblivious_trees[0] has 13 leaf values"},
            {"sklearn-forest.json", "\"left\":[1", "\"left\":[0", "cycle"},
            {"sklearn-forest.json", "\"left\":[1", "\"left\":[\"a\"", "trees[0].left[0] is not a number"}};
        for (const auto &[name, from, to, cause] : cases)
            VERIFY_CONTAINS(refusalOf(replaced(readFile(model(name)), from, to)), cause);
    }

    void aCutOffFileIsRefusedWhereverItIsCut()
    {
        for (const char *name : {"xgboost-binary.json", "xgboost-pruned.dump.json", "lightgbm-binary.txt",
                                 "catboost-binary.json", "sklearn-extra.json"}) {
            const std::string text = readFile(model(name));
            for (std::size_t length = 5; length < text.size() - 5; length += 97)
                VERIFY_CONTAINS(refusalOf(text.substr(0, length)), "cut off at line");
        }
    }

    void aSpoiltFileIsRefusedOrSafeToVerify()
    {
        const std::vector<std::string> words{"-1",  "0",  "7",    "-2",   "2147483647", "1e308",
                                             "0.5", "[]", "null", "\"\"", "nan"};
        RandomStream random(5);
        int read = 0;
        for (const char *name : {"xgboost-dart.json", "xgboost-pruned.dump.json", "xgboost-pruned.dump.txt",
                                 "lightgbm-multi.txt", "catboost-multi.json", "catboost-depthwise.json",
                                 "sklearn-forest.json"}) {
            for (int trial = 0; trial < 60; ++trial) {
                std::string text = readFile(model(name));
                const std::size_t start = text.find_first_of("0123456789", random.below(text.size() - 300));
                text.replace(start, text.find_first_not_of("0123456789.E-", start) - start,
                             words[random.below(words.size())]);
                if (refusalOf(text).starts_with(m_folder.path().string()))
                    continue;
                const Ensemble ensemble = readEnsemble(m_folder / "model");
                const Cuts cuts(ensemble);
                const std::vector<double> origin(ensemble.features);
                const Box box{origin, std::vector<double>(ensemble.features, 2)};
                QVERIFY(Verifier(cuts).verify(box, origin, ensemble.predict(origin)).verdict !=
                        ProofStatus::Unknown);
                ++read;
            }
        }
        QVERIFY(read > 50);
    }
};

LATENTLENS_TEST(FormatsTest)
#include "FormatsTest.moc"
