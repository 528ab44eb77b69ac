#include "core/base/Files.h"
#include "core/base/GrowingFile.h"
#include "tests/support/TestSupport.h"

#include <fstream>
#include <thread>

using namespace latentlens;
using namespace latentlens::test;

class WriteGuardTest : public QObject
{
    Q_OBJECT

private slots:
    void whatARunHasReadIsSafeUnderAnyNameOnAnyThread()
    {
        const ScratchFolder folder;
        writeFile(folder / "input", "kept");
        std::filesystem::create_hard_link(folder / "input", folder / "twin");
        {
            const WriteGuard guard([](const auto &) {}, WriteGuard::Reads::Protected);
            AtomicFile early(folder / "input");
            std::jthread([&] { readFile(folder / "input"); }).join();
            VERIFY_CONTAINS(errorOf([&] { early.commit(); }), "This run reads it");
            VERIFY_CONTAINS(errorOf([&] { writeFile(folder / "twin", "lost"); }), "This run reads it");
            VERIFY_CONTAINS(errorOf([&] { const GrowingFile file(folder / "input", 0); }),
                            "This run reads it");
            QCOMPARE(readFile(folder / "input"), "kept");
        }
        writeFile(folder / "input", "new");
        QCOMPARE(readFile(folder / "input"), "new");
    }

    void aPermitCoversItsFolderAndNoNamesake()
    {
        const ScratchFolder folder;
        createFolders(folder / "own");
        const WriteGuard guard([](const auto &path) { throw Error(Error::Kind::Usage, path, "Closed.", ""); },
                               WriteGuard::Reads::Ignored);
        const WritePermit permit(folder / "own");
        writeFile(folder / "own/file", "text");
        VERIFY_CONTAINS(errorOf([&] { writeFile(folder / "owner", "text"); }), "Closed.");
        VERIFY_CONTAINS(errorOf([&] { writeFile(folder / "own/../file", "text"); }), "Closed.");
    }

    void onlyAbandonedPartialsAreClearedAway()
    {
        const ScratchFolder folder;
        AtomicFile live(folder / "live");
        for (const char *name : {".12-3.partial", "download.partial"})
            std::ofstream(folder / name) << "half";
        writeFile(folder / "next", "");
        QVERIFY(!std::filesystem::exists(folder / ".12-3.partial"));
        QVERIFY(std::filesystem::exists(folder / "download.partial"));
        live.write("whole");
        live.commit();
        QCOMPARE(readFile(folder / "live"), "whole");
    }
};

LATENTLENS_TEST(WriteGuardTest)
#include "WriteGuardTest.moc"
