#pragma once

#include "core/base/Files.h"
#include "tests/app/Cli.h"

#include <QProcess>

#include <map>

namespace latentlens::test {

constexpr int patience = 300'000;

inline std::string fixture(const std::string &name)
{
    return fixturePath("mutation") / name;
}

inline QJsonValue expected()
{
    return parseJson(readFile(fixture("expected.json")));
}

/// Analyses the model on a slice of the sample, and gives the start of a mutate command for that project.
inline Words analysed(const std::filesystem::path &project, const std::string &model, const Words &more = {})
{
    cliJson(Words{"analyze", "--project", project, "--model", model, "--train", fixture("train.npz"),
                  "--test", fixture("test.npz"), "--metrics", "lscd"} +
            more);
    return {"mutate", "--project", project, "--device", "cpu"};
}

inline std::string sampleModel()
{
    return resourceFolder() / "sample/lenet5.pt";
}

inline QJsonValue mutantOf(const QJsonValue &result, const QString &name)
{
    for (const QJsonValue mutant : result["mutants"].toArray()) {
        if (mutant["name"] == name)
            return mutant;
    }
    return {};
}

inline double scoreOf(const QJsonValue &result, const QString &name, const QString &set = "test")
{
    return mutantOf(result, name)["sets"][set]["mutation_score"].toDouble(-1);
}

/// Every mutant's score and accuracy on every set.
inline QJsonObject scoresOf(const QJsonValue &result)
{
    QJsonObject scores;
    for (const QJsonValue mutant : result["mutants"].toArray())
        scores[mutant["name"].toString()] = mutant["sets"];
    return scores;
}

/// A run of the command line that the test can interrupt.
class Submitter : public QProcess
{
public:
    explicit Submitter(const Words &words)
    {
        QStringList arguments{};
        for (const std::string &word : words + Words{"--json"})
            arguments << QString::fromStdString(word);
        start(QString::fromStdString(programFolder() / "latentlens"), arguments);
        waitForStarted();
    }

    bool waitUntilItSays(const QByteArray &text)
    {
        QByteArray said;
        return QTest::qWaitFor([&] { return said.append(readAllStandardError()).contains(text); }, patience);
    }

    QJsonValue result()
    {
        if (state() != NotRunning)
            waitForFinished(-1);
        if (exitCode() != 0)
            QTest::qFail(readAllStandardError().constData(), __FILE__, __LINE__);
        return parseJson(readAllStandardOutput().toStdString());
    }
};

} // namespace latentlens::test
