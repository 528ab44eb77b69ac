#include "core/analyses/KeptResults.h"
#include "core/verbs/PluginLoader.h"
#include "tests/plugins/interface/checks/UserPlugins.h"

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

class LoadingTest : public QObject
{
    Q_OBJECT

    ScratchFolder m_folder;
    fs::path m_images = writeFlatImages(m_folder / "images");

private slots:
    void init() { namePluginFolders(userPlugins("sound")); }

    void eachFailureIsNamedAndTheRestLoad()
    {
        createFolders(m_folder / "junk");
        writeFile(m_folder / "junk/text.so", "Not a library");
        fs::copy_file(userPlugins("sound") / "brightness.so", m_folder / "junk/twin.so");
        fs::create_symlink(libraryFolder() / "liblatentlens-base.so", m_folder / "junk/other.so");
        const Plugins found =
            loadPlugins(std::vector{userPlugins("faulty"), userPlugins("sound"), m_folder / "junk",
                                    m_folder / "gone", userPlugins("sound")});
        QCOMPARE(found.loaded.size(), 1U);
        QCOMPARE(found.loaded[0].analysis->name(), "brightness");

        const std::map<std::string, std::string> causes{{"newer.so", "built for interface version 3"},
                                                        {"odd-verb.so", "not a word"},
                                                        {"taken-flag.so", "--threads is already taken"},
                                                        {"taken-verb.so", "\"analyze\" is already taken"},
                                                        {"throwing.so", "No licence"},
                                                        {"text.so", "cannot be loaded"},
                                                        {"twin.so", "\"brightness\" is already taken"},
                                                        {"other.so", "not a LatentLens plugin"},
                                                        {"gone", "folder cannot be read"}};
        QCOMPARE(found.failures.size(), causes.size());
        for (const Error &failure : found.failures)
            VERIFY_CONTAINS(failure.what(), causes.at(failure.file().filename()));
    }

    void theCommandLineWarnsAndGoesOn()
    {
        namePluginFolders(userPlugins("faulty").string() + ":" + userPlugins("sound").string());
        const ProcessResult result = cli({"brightness", "--data", m_images, "--json"});
        QCOMPARE(result.status, 0);
        VERIFY_CONTAINS(result.err, "newer.so");
        VERIFY_NEAR(parseJson(result.out)["lowest"].toDouble(), 0.2, 1e-9);
    }

    void aFailedRuleGivesStatusOne()
    {
        QCOMPARE(cli({"brightness", "--data", m_images, "--least", "0.19"}).status, 0);
        QCOMPARE(cli({"brightness", "--data", m_images, "--least", "0.21"}).status, 1);
    }

    void neitherAProjectNorTheCurrentFolderSuppliesPlugins()
    {
        const fs::path project = m_folder / "carrier";
        cliJson({"brightness", "--data", m_images, "--project", project});
        for (const fs::path &place : {project, project / "plugins", project / "latentlens-plugins"}) {
            createFolders(place);
            fs::copy_file(userPlugins("sound") / "brightness.so", place / "brightness.so");
        }
        namePluginFolders("::");
        const fs::path before = fs::current_path();
        fs::current_path(project);
        const std::string message = refusal({"brightness", "--data", m_images, "--project", project});
        fs::current_path(before);
        VERIFY_CONTAINS(message, "See latentlens --help");
    }

    void aKeptResultIsReadWithoutItsPlugin()
    {
        const fs::path project = m_folder / "kept";
        cliJson({"analyze", "--project", project, "--train", input("odd-names.npz")});
        for (const char *least : {"0.1", "0.3", "0.3"})
            cli({"brightness", "--data", m_images, "--project", project, "--least", least});
        namePluginFolders({});
        QVERIFY(cliJson({"analyze", "--project", project})["sets"]["train"]["count"].toInt() > 0);

        const std::vector<KeptResult> kept = keptResults(*Project::open(project), "brightness");
        QCOMPARE(kept.size(), 2U);
        QCOMPARE(kept[0].arguments.text("least"), "0.3");
        const Result result = kept[0].read();
        QVERIFY(result.ruleFailed);
        VERIFY_NEAR(result.plots.at(0).series.at(0).y.at(0), 0.8, 1e-9);
        QCOMPARE(result.imageSets.at(0).entries.at(0).caption, "b/dark.pgm");
        QCOMPARE(result.imageSets[0].entries[0].pictures.at(0).at<uchar>(3, 3), 51);

        writeFile(kept[0].run.folder / "result.json", "{");
        VERIFY_CONTAINS(errorOf([&] { kept[0].read(); }), "Run it again: latentlens brightness");
    }

    void theCommandLineLoadsNoWidgets()
    {
        qputenv("LD_DEBUG", "files");
        const std::string loaded = cli({"--help"}).err;
        qunsetenv("LD_DEBUG");
        QVERIFY(loaded.contains("brightness.so"));
        for (const char *library : {"libQt6", "libvtk", ".panel.so", "libGL"})
            QVERIFY2(!loaded.contains(library), library);
    }
};

LATENTLENS_TEST(LoadingTest)
#include "LoadingTest.moc"
