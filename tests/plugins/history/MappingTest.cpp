#include "tests/plugins/history/Reports.h"

#include <fmt/format.h>

#include <git2.h>

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

class MappingTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;

    /// The reasons that occurred, such as "line_changed", or "stands".
    QString fateOf(const QJsonObject &before, const QJsonObject &after, const Words &flags = {})
    {
        const QJsonObject ended = cliJson(Words{"history", save(m_folder / "a.json", strykerReport(before)),
                                                save(m_folder / "b.json", strykerReport(after))} +
                                          flags)["versions"][1]["ended"]
                                      .toObject();
        QStringList reasons = ended.keys();
        reasons.removeIf([&](const QString &reason) { return ended[reason] == 0; });
        return reasons.isEmpty() ? "stands" : reasons.join(' ');
    }

    static QJsonObject one(const QString &source, const std::vector<ListedMutant> &mutants,
                           const QString &name = "f.js")
    {
        return {{name, strykerFile(source, mutants)}};
    }

    static void commit(git_repository *repository, const char *path)
    {
        git_index *index = nullptr;
        git_signature *author = nullptr;
        git_tree *tree = nullptr;
        git_object *parent = nullptr;
        git_oid id;
        git_repository_index(&index, repository);
        git_index_clear(index);
        git_index_add_bypath(index, path);
        git_index_write_tree(&id, index);
        git_tree_lookup(&tree, repository, &id);
        git_signature_new(&author, "Test", "test@example.invalid", 0, 0);
        git_revparse_single(&parent, repository, "HEAD");
        QCOMPARE(git_commit_create_v(&id, repository, "HEAD", author, author, nullptr, path, tree,
                                     parent ? 1 : 0, parent),
                 0);
        git_object_free(parent);
        git_signature_free(author);
        git_tree_free(tree);
        git_index_free(index);
    }

private slots:
    void whitespaceIsNoChange()
    {
        const QJsonObject before = one("if (a) {\nb+c\n}\n", {{1, {}, "a&&b", 3}});
        const QJsonObject after = one("if (a) {\r\n\r\n\tb + c\r\n}", {{1, {}, "a && b", 4}});
        QCOMPARE(fateOf(before, after), "stands");
        QCOMPARE(fateOf(before, after, {"--strict-whitespace"}), "line_changed");
    }

    void aWholeSpanMustBeUnchanged()
    {
        const QJsonObject before = one("{\nb\n}\n", {{1, {}, "x", 3}});
        QCOMPARE(fateOf(before, one("{\nB\n}\n", {{1, {}, "x", 3}})), "line_changed");
        QCOMPARE(fateOf(before, one("{\nb\nc\n}\n", {{1, {}, "x", 4}})), "line_changed");
        QCOMPARE(fateOf(before, one("a\n{\nb\n}\nc\n", {{2, {}, "x", 4}})), "stands");
    }

    void eachEndHasItsReason()
    {
        const QJsonObject before = one("a\nb\n", {{1}});
        QCOMPARE(fateOf(before, one("a\nb\n", {{1, {}, "other"}})), "no_longer_generated");
        QCOMPARE(fateOf(before, one("a\nb\n", {{1}, {.line = 1, .column = 5}})), "ambiguous");
        QCOMPARE(fateOf(before, one("x\ny\n", {{1}}, "g.js")), "file_removed");
    }

    void whatAnotherToolLeavesOutIsNoDecay()
    {
        const auto report = [&](const char *tool, const QString &source,
                                const std::vector<ListedMutant> &mutants) {
            const QJsonObject json{{"files", one(source, mutants)},
                                   {"framework", QJsonObject{{"name", "Stryker"}, {"version", tool}}}};
            return save(m_folder / fmt::format("{}.json", tool), QJsonDocument(json).toJson().toStdString());
        };
        // The first stands, the second is edited, and the third is not made any more.
        const QJsonValue result = cliJson(
            {"history", report("1", "a\nb\nc\n", {{1}, {2}, {3}}), report("2", "a\nB\nc\n", {{1}, {2}})});
        QCOMPARE(numbersIn(result["standing"]), std::vector({1.0, 0.5}));
        QCOMPARE(result["versions"][0]["mutants"], 3);
    }

    void twinsOnALineAreMatchedByColumn()
    {
        const auto report = [&](const char *name, const std::vector<ListedMutant> &mutants) {
            return save(m_folder / name, strykerReport(one("a + b + c\n", mutants)));
        };
        const ListedMutant left{.line = 1, .killers = {"t"}, .column = 3};
        const ListedMutant right{.line = 1, .column = 7};
        const QJsonValue result =
            cliJson({"history", report("a.json", {left, right}), report("b.json", {right, left})});
        QCOMPARE(result["experiment"]["typical"]["score"][1], 1);
    }

    void renamesAreFollowedThroughEdits()
    {
        const QJsonObject before = one("one\ntwo\nthree\nfour\n", {{2}});
        const QJsonObject after = one("zero\none\ntwo\nthree\nfour\n", {{3}}, "lib/g.js");
        QCOMPARE(fateOf(before, after), "stands");
        QCOMPARE(fateOf(before, after, {"--no-renames"}), "file_removed");
    }

    void aLaterTwinIsANewMutant()
    {
        const std::string first = save(m_folder / "a.json", strykerReport(one("a\n", {{1}})));
        const std::string second = save(m_folder / "b.json", strykerReport(one("b\n", {{1}})));
        QCOMPARE(numbersIn(cliJson({"history", first, second, first})["standing"]),
                 std::vector<double>({1, 0, 0}));
    }

    void sourcesComeFromFoldersOrFromGit()
    {
        git_libgit2_init();
        git_repository *repository = nullptr;
        QCOMPARE(git_repository_init(&repository, (m_folder / "git").c_str(), 0), 0);
        const std::array paths{"src/main/java/p/A.java", "core/src/main/java/q/A.java"};
        const std::array texts{"package p;\nclass A {\ng();\nh();\ni();\n}\n",
                               "package q;\n// Moved.\nclass A {\ng();\nh(1);\ni();\n}\n"};
        const std::array reports{pitReport(pitMutation("p", 3, "t1|t2") + pitMutation("p", 4, "t[a|b]")),
                                 pitReport(pitMutation("q", 4, "t1") + pitMutation("q", 5))};
        Words beside{"history"};
        Words apart{"history"};
        for (const int version : {0, 1}) {
            const fs::path checkout = m_folder / fmt::format("release{}", version);
            save(checkout / paths[version], texts[version]);
            save(checkout / "target/pit-reports/mutations.xml", reports[version]);
            beside.push_back(checkout);
            apart.push_back(save(m_folder / fmt::format("apart/{}.xml", version), reports[version]));
            save(m_folder / "git" / paths[version], texts[version]);
            commit(repository, paths[version]);
        }
        git_repository_free(repository);

        const Words fromGit = apart + Words{"--repository", m_folder / "git", "--revision", "HEAD~1"};
        for (const Words &words : {beside, apart + Words{"--sources", beside[1], "--sources", beside[2]},
                                   fromGit + Words{"--revision", "HEAD"}}) {
            const QJsonValue result = cliJson(words + Words{"--lineage", m_folder / "out.csv"});
            QCOMPARE(result["standing"][1].toDouble(), 0.5);
            QCOMPARE(result["versions"][0]["subsuming_classes"], 2);
            VERIFY_CONTAINS(readFile(m_folder / "out.csv"), "core/src/main/java/q/A.java,4,4,,Call");
        }
        VERIFY_CONTAINS(refusal(fromGit), "--revision is given 1 time");
        VERIFY_CONTAINS(refusal(fromGit + Words{"--revision", "nowhere"}),
                        "The revision nowhere cannot be read");
        VERIFY_CONTAINS(refusal(apart + Words{"--sources", m_folder / "apart", "--sources", beside[2]}),
                        "Its file p/A.java is not in");
    }
};

LATENTLENS_TEST(MappingTest)
#include "MappingTest.moc"
