#include "core/base/Files.h"
#include "core/base/Text.h"
#include "plugins/relations/ShortNames.h"
#include "tests/app/Cli.h"

#include <set>

using namespace latentlens;
using namespace latentlens::test;

namespace {

using Texts = std::set<std::string>;

std::string program(const std::filesystem::path &script, const std::string &argument = {})
{
    return "program:exec " + shellQuoted(pythonProgram().string()) + " " + shellQuoted(script.string()) +
           " " + argument;
}

std::string awkward(const std::string &fault)
{
    return program(sourcePath("tests/plugins/relations/awkward.py"), fault);
}

/// The relations with that status on the last implementation.
Texts relationsThat(const QString &status, const ProcessResult &result)
{
    Texts texts;
    for (const QJsonValue relation : parseJson(result.out)["relations"].toArray()) {
        if (relation["verdicts"].toArray().last().toObject().value("status") == status)
            texts.insert(relation["text"].toString().toStdString());
    }
    return texts;
}

ProcessResult runRelations(const Words &words)
{
    return cli(Words{"relations", "--json"} + words);
}

/// A file of one relation over the ocean's inputs.
std::string oceanFile(const std::string &relation)
{
    return R"({"format": "latentlens-relations", "version": 1, "inputs": [{"name": "eta", "shape": [30, 10, 20]},
        {"name": "t", "shape": [30]}, {"name": "y", "shape": [10]}, {"name": "x", "shape": [20]}, {"name": "G"},
        {"name": "F"}], "relations": [)" +
           relation + "]}";
}

const Texts cyclicShifts{"shift eta cyclically by 1 along x", "shift eta cyclically by 1 along y"};

} // namespace

class CommandTest : public QObject
{
    Q_OBJECT

private slots:
    void theOceanGivesThePapersSevenAndOnlyTheShiftsBreak()
    {
        for (const char *seed : {"0", "1", "2"}) {
            const ProcessResult result = runRelations({"--example", "--seed", seed});
            QCOMPARE(result.status, 1);
            QCOMPARE(relationsThat("violated", result), cyclicShifts);
            for (const char *text : {"G → 2 G, F → 2 F", "eta → 2 eta, y → 2 y, x → 2 x",
                                     "transpose eta in y and x, swapping y with x", "reverse eta along x",
                                     "reverse eta along y", "eta → -eta", "eta → eta + 0.3"})
                QVERIFY2(relationsThat("holds", result).contains(text), text);
        }
    }

    void savedRelationsAreTests()
    {
        const ScratchFolder folder;
        const std::string file = folder / "ocean.json";
        const ProcessResult found = runRelations({"--subject", "ocean", "--save", file});
        QCOMPARE(found.status, 0);
        const ProcessResult sound = runRelations({"--replay", file, "--against", "ocean", "--seed", "7"});
        QCOMPARE(sound.status, 0);
        QCOMPARE(relationsThat("holds", sound), relationsThat("holds", found));

        writeFile(file, "\xEF\xBB\xBF" + readFile(file) + "\r\n");
        const ProcessResult faulty = runRelations(
            {"--replay", file, "--subject", "ocean-noncyclic", "--failures", folder / "failures"});
        QCOMPARE(faulty.status, 1);
        QCOMPARE(relationsThat("violated", faulty), cyclicShifts);
        const std::vector lines = split(trimmed(readFile(folder / "failures")), '\n');
        QCOMPARE(lines.size(), 2U);
        const QJsonValue source = parseJson(lines[0])["source"]["inputs"]["eta"][0];
        const QJsonValue followUp = parseJson(lines[0])["follow_up"]["inputs"]["eta"][0];
        QVERIFY(source[0][0].isDouble() &&
                (source[0][0] == followUp[0][1] || source[0][0] == followUp[1][0]));
        VERIFY_CONTAINS(refusal({"relations", "--replay", file, "--against", awkward("none")}),
                        "It takes x[2]");
    }

    void unfitFilesAndFlagsAreRefused()
    {
        const ScratchFolder folder;
        const auto replay = [&](const std::string &text) {
            writeFile(folder / "file.json", text);
            return refusal({"relations", "--replay", folder / "file.json", "--against", "ocean"});
        };
        VERIFY_CONTAINS(replay("{\n\"format\": "), "line 2");
        VERIFY_CONTAINS(replay(std::string(100'000, '[')), "nested too deeply");
        VERIFY_CONTAINS(replay(oceanFile("")), "it holds none");
        VERIFY_CONTAINS(replay(oceanFile(R"({"move": []})")), "no key \"move\"");
        VERIFY_CONTAINS(
            replay(oceanFile(R"({"moves": [{"kind": "reverse", "inputs": ["eta"], "axis": 3}]})")),
            "in relation 1, an axis must be a whole number from 0 to 2");
        VERIFY_CONTAINS(replay(oceanFile(R"({"terms": [{"kind": "factor", "target": "g", "value": 2}]})")),
                        "no input \"g\"");
        VERIFY_CONTAINS(
            replay(oceanFile(R"({"moves": [{"kind": "shift", "inputs": ["eta"], "axis": 2, "by": -20}]})")),
            "changes nothing");
        VERIFY_CONTAINS(replay(R"({"tolerence": 1, )" + oceanFile("").substr(1)), "no key \"tolerence\"");
        VERIFY_CONTAINS(
            refusal({"relations", "--subject", folder / "file.json", "--save", folder / "file.json"}),
            "not overwritten");
        VERIFY_CONTAINS(
            refusal({"relations", "--example", "--save", folder / "new", "--failures", folder / "new"}),
            "not overwritten");
        VERIFY_CONTAINS(refusal({"relations"}), "--subject is missing");
        VERIFY_CONTAINS(refusal({"relations", "--subject", "oceans"}), "no such subject");
        VERIFY_CONTAINS(refusal({"relations", "--example", "--families", "dense"}), "up to 16 values");
        VERIFY_CONTAINS(refusal({"relations", "--example", "--checks", "100000"}), "Lower --checks");
    }

    void aProgramIsSearchedAndTested()
    {
        const std::filesystem::path ring = resourceFolder() / "examples/relations/ring.py";
        const ProcessResult result =
            runRelations({"--subject", program(ring), "--against", program(ring, "--faulty"), "--families",
                          "grid,blocks", "--timeout", "120"});
        QCOMPARE(result.status, 1);
        QCOMPARE(relationsThat("violated", result), Texts{"shift position cyclically by 1"});
        QVERIFY(relationsThat("holds", result).contains("position → 2 position, stiffness → 0.25 stiffness"));
    }

    void aProgramCanNeitherLoosenNorDodgeItsTest()
    {
        const ScratchFolder folder;
        writeFile(folder / "negate.json",
                  R"({"format": "latentlens-relations", "version": 1, "inputs": [{"name": "x"}],
            "relations": [{"terms": [{"kind": "factor", "target": "x", "value": -1}]}]})");
        const auto against = [&](const std::string &greeting) {
            writeFile(folder / "echo.py", "import json, sys\nprint('" + greeting +
                                              "', flush=True)\n"
                                              "for asked in map(json.loads, sys.stdin):\n"
                                              "    print(json.dumps({'id': asked['id'], 'output': "
                                              "asked['inputs']['x']}), flush=True)\n");
            return runRelations({"--replay", folder / "negate.json", "--against", program(folder / "echo.py"),
                                 "--timeout", "120"});
        };
        QCOMPARE(
            against(R"({"protocol": 1, "tolerance": 50, "inputs": [{"name": "x", "range": [1, 2]}]})").status,
            1);
        const ProcessResult dodged =
            against(R"({"protocol": 1, "inputs": [{"name": "x", "range": [1, 2], "limits": [0, 9]}]})");
        QCOMPARE(dodged.status, 2);
        VERIFY_CONTAINS(dodged.err, "No relation could be tested");
    }

    void aProgramMayDeclineFollowUps()
    {
        const ProcessResult result =
            runRelations({"--subject", awkward("bounded"), "--families", "grid,blocks", "--timeout", "120"});
        QCOMPARE(result.status, 0);
        QVERIFY(relationsThat("holds", result).contains("x → -x"));
    }

    void aMisbehavingProgramGetsAClearError()
    {
        const auto run = [](const std::string &subject, const std::string &seconds = "120") {
            return refusal({"relations", "--subject", subject, "--timeout", seconds});
        };
        VERIFY_CONTAINS(run("program:sleep 600", "0.2"), "took more than 0.2 s over its greeting");
        VERIFY_CONTAINS(run(awkward("hang"), "2"), "took more than 2 s");
        VERIFY_CONTAINS(run("program:no-such-program"), "status 127 before its greeting");
        VERIFY_CONTAINS(run(awkward("raise")),
                        "status 1 before its answer to request 3. Its standard error ends "
                        "with \"ValueError: the solver diverged\"");
        VERIFY_CONTAINS(run(awkward("die")), "killed by signal 9");
        VERIFY_CONTAINS(run(awkward("banner")), "it is not JSON. It printed \"Welcome to the solver\"");
        VERIFY_CONTAINS(run(awkward("no-range")), "x needs either a range or a value");
        VERIFY_CONTAINS(run(awkward("nonsense")), "answer to request 3 breaks the protocol");
        VERIFY_CONTAINS(run(awkward("twice")), "\"id\": 4");
        VERIFY_CONTAINS(run(awkward("words")), "a string where numbers belong");
        VERIFY_CONTAINS(run(awkward("flood")), "over 64 MiB");
        VERIFY_CONTAINS(run(awkward("noise")), "two outputs for the same input");
        VERIFY_CONTAINS(run(awkward("undefined")), "no finite output");
    }

    void aNetworksMirrorSymmetryIsFoundAndItsLossIsCaught()
    {
        const Words subject{"--subject", fixturePath("relations/mirrored.pt")};
        const ProcessResult result =
            runRelations(subject + Words{"--against", fixturePath("relations/plain.pt"), "--data",
                                         resourceFolder() / "sample/test-images-idx3-ubyte.gz"});
        QVERIFY2(result.status == 1, result.err.c_str());
        QCOMPARE(relationsThat("violated", result), Texts{"reverse image along x"});
        QCOMPARE(relationsThat("holds", result), Texts());
        VERIFY_CONTAINS(refusal(Words{"relations"} + subject), "--data");
    }

    void aNetworkThatIsFedWronglyIsRefused()
    {
        const Words run{"relations",
                        "--subject",
                        resourceFolder() / "sample/lenet5.pt",
                        "--data",
                        resourceFolder() / "sample/test-images-idx3-ubyte.gz",
                        "--families",
                        "grid",
                        "--evaluations",
                        "1",
                        "--mean",
                        "5",
                        "--std",
                        "100"};
        VERIFY_CONTAINS(refusal(run), "--force");
        QCOMPARE(cli(run + Words{"--force"}).status, 0);
    }

    void foldersDecideNothingAndAreNotShown()
    {
        const ScratchFolder folder;
        std::vector<std::string> saved;
        for (const std::string place : {"here", "far/away"}) {
            createFolders(folder / place);
            std::filesystem::copy_file(fixturePath("relations/mirrored.pt"), folder / place / "m.pt");
            cliJson({"relations", "--subject", folder / place / "m.pt", "--families", "grid", "--data",
                     resourceFolder() / "sample/test-images-idx3-ubyte.gz", "--save", folder / "saved.json"});
            saved.push_back(readFile(folder / "saved.json"));
        }
        QCOMPARE(saved[0], saved[1]);
        QCOMPARE(parseJson(saved[0])["subject"], "m.pt");

        const Words names{"/home/a b/v1/m.pt", "/home/a b/v2/m.pt",
                          "program:/usr/bin/run --in=/home/a/x '/home/a/y'"};
        QCOMPARE(latentlens::relations::shortName(names[0], names), "v1/m.pt");
        QCOMPARE(latentlens::relations::shortName(names[2], names), "program:run --in=x 'y'");
    }
};

LATENTLENS_TEST(CommandTest)
#include "CommandTest.moc"
