#include "core/base/Files.h"
#include "core/store/LoadedStudy.h"
#include "core/store/TableFiles.h"
#include "tests/support/TestSupport.h"

#include <SQLiteCpp/Database.h>

#include <future>

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

namespace {

SampleTable smallTable()
{
    SampleTable table{.vectors = RowMatrix{{1, 2, 3}, {4, 5, 6}},
                      .logits = RowMatrix{{0, 1}, {1, 0}},
                      .labels = {1, noClass},
                      .predictions = {1, 0},
                      .pixelHashes = {7, ~0ULL},
                      .skipped = {{"caf\xe9.png", "It is cut off."}},
                      .turnedImages = 1};
    table.keys.append("a/1.png");
    table.keys.append("'; DROP TABLE marks; --");
    return table;
}

Study fillProject(Project &project, const fs::path &data)
{
    const Study study{
        .model = data / "model.pt",
        .layer = "fc",
        .preprocessing = {.shape = {1, 2, 2}, .mean = {0.1307}},
        .classNames = {"it's", "b"},
        .sets = {{"train", data, "class folders", "hash", "abc"}},
        .settings = {{"mean", "0.1307"}},
        .findings = {{Finding::Severity::Warning, "code", "Text.", {{"mean", "1,2"}, {"std", "3"}}}}};
    project.storeRun({"abc", "extract", "{}"},
                     [](const fs::path &folder) { writeTable(folder, smallTable()); });
    project.updateStudy([&](Study &stored) { stored = study; });
    return study;
}

} // namespace

class ProjectTest : public QObject
{
    Q_OBJECT

private slots:
    void allThatIsStoredComesBack()
    {
        const ScratchFolder folder;
        const Study stored = fillProject(*Project::openOrCreate(folder / "p"), folder / "data");
        const LoadedStudy loaded = loadStudy(*Project::open(folder / "p"), Progress::none());
        QVERIFY(static_cast<const Study &>(loaded) == stored);
        const SampleTable expected = smallTable();
        const SampleTable &table = loaded.training();
        QVERIFY(table.vectors == expected.vectors && table.logits == expected.logits);
        QVERIFY(table.labels == expected.labels && table.pixelHashes == expected.pixelHashes &&
                table.skipped == expected.skipped);
        QCOMPARE(table.keys[1], expected.keys[1]);
        QCOMPARE(table.turnedImages, 1);
    }

    void dataIsFoundWhetherOrNotItMovesAlong()
    {
        const ScratchFolder folder;
        createFolders(folder / "old/data");
        fillProject(*Project::openOrCreate(folder / "old/p"), folder / "old/data");
        fs::copy(folder / "old/p", folder / "alone", fs::copy_options::recursive);
        QCOMPARE(Project::open(folder / "alone")->study().sets[0].path, folder / "old/data");
        fs::rename(folder / "old", folder / "new");
        QCOMPARE(Project::open(folder / "new/p")->study().sets[0].path, folder / "new/data");
    }

    void aNewerProjectIsRefusedUntouched()
    {
        const ScratchFolder folder;
        Project::openOrCreate(folder.path());
        SQLite::Database(folder / "project.sqlite", SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 3");
        const std::string before = readFile(folder / "project.sqlite");
        VERIFY_CONTAINS(errorOf([&] { Project::openOrCreate(folder.path()); }), "A newer LatentLens");
        QCOMPARE(readFile(folder / "project.sqlite"), before);
    }

    void damageIsNamed()
    {
        const ScratchFolder folder;
        const std::shared_ptr project = Project::openOrCreate(folder / "p");
        fillProject(*project, folder / "data");
        fs::resize_file(project->findRun("abc")->folder / "latents.npy", 130);
        VERIFY_CONTAINS(errorOf([&] { loadStudy(*project, Progress::none()); }),
                        "latents.npy: A stored result is damaged");
        writeFile(folder / "project.sqlite", std::string(2000, 'x'));
        VERIFY_CONTAINS(errorOf([&] { Project::open(folder.path()); }), "The project is damaged");
    }

    void aRunThatFailsLeavesNothing()
    {
        const ScratchFolder folder;
        const std::shared_ptr project = Project::openOrCreate(folder.path());
        errorOf([&] {
            project->storeRun({"abc"}, [](const fs::path &run) {
                writeFile(run / "half", "x");
                throw Error::cancelled();
            });
        });
        QVERIFY(!project->findRun("abc"));
        QVERIFY(fs::is_empty(folder / "runs"));
    }

    void anotherConnectionSeesMarksAndTheChange()
    {
        const ScratchFolder folder;
        const std::shared_ptr writer = Project::openOrCreate(folder.path());
        const std::shared_ptr reader = Project::open(folder.path());
        const std::int64_t revision = reader->revision();
        const MarkName tag{MarkName::Kind::Tag, "'; DROP TABLE marks; --"};
        writer->changeMark(tag, {{"train", {{"a", "b"}, {1, ~0ULL}}}}, {});
        writer->changeMark(tag, {}, {{"train", {{"a"}, {1}}}});
        QVERIFY(reader->revision() != revision);
        QVERIFY(reader->marks().at(tag) == SampleIds({{"train", {{"b"}, {~0ULL}}}}));
    }

    void threadsLoseNoneOfEachOthersWrites()
    {
        constexpr int threads = 4;
        constexpr int rounds = 10;
        const ScratchFolder folder;
        const std::shared_ptr shared = Project::openOrCreate(folder / "p");
        const Study before = fillProject(*shared, folder / "data");
        const MarkName tag{MarkName::Kind::Tag, "seen"};
        const auto write = [&](int thread) {
            // The last has a connection of its own, as another process would.
            const std::shared_ptr project = thread < threads - 1 ? shared : Project::open(folder / "p");
            for (int round = 0; round < rounds; ++round) {
                const std::string key = std::to_string(thread * rounds + round);
                for (const std::string &runKey : {key, "common" + std::to_string(round)})
                    project->storeRun({runKey, "count", "{}"},
                                      [&](const fs::path &run) { writeFile(run / "key", runKey); });
                project->changeMark(tag, {{"train", {{key}, {1}}}}, {});
                project->updateStudy([&](Study &study) { study.settings[key] = "set"; });
                loadStudy(*project, Progress::none());
            }
        };
        std::vector<std::future<void>> writers;
        writers.reserve(threads);
        for (int thread = 0; thread < threads; ++thread)
            writers.push_back(std::async(std::launch::async, write, thread));
        for (std::future<void> &writer : writers)
            QCOMPARE(errorOf([&] { writer.get(); }), "no error");

        const std::vector<Run> runs = shared->runsOf("count");
        QCOMPARE(std::ssize(runs), (threads + 1) * rounds);
        for (const Run &run : runs)
            QCOMPARE(readFile(run.folder / "key"), run.key);
        QCOMPARE(std::ssize(shared->marks().at(tag).at("train").keys), threads * rounds);
        QCOMPARE(std::ssize(shared->study().settings), std::ssize(before.settings) + threads * rounds);
    }
};

LATENTLENS_TEST(ProjectTest)
#include "ProjectTest.moc"
