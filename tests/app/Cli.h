#pragma once

#include "core/base/Installation.h"
#include "tests/support/TestSupport.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace latentlens::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words &more)
{
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

inline std::string input(const std::string &name)
{
    return fixturePath("product") / name;
}

inline ProcessResult cli(const Words &words)
{
    return runProcess(programFolder() / "latentlens", words);
}

inline QJsonValue parseJson(const std::string &text)
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(text)).object();
}

/// A failed run fails the test, with what it printed.
inline QJsonValue cliJson(const Words &words)
{
    const ProcessResult result = cli(words + Words{"--json"});
    if (result.status != 0)
        QTest::qFail(result.err.c_str(), __FILE__, __LINE__);
    return parseJson(result.out);
}

/// What a run printed if it ended with status 2 and no result, as a refusal should.
inline std::string refusal(const Words &words)
{
    const ProcessResult result = cli(words);
    return result.status == 2 && result.out.empty() ? result.err
                                                    : "not refused, status " + std::to_string(result.status);
}

inline Words sampleInputs()
{
    const std::filesystem::path sample = resourceFolder() / "sample";
    return {"--model", sample / "lenet5.pt",
            "--train", sample / "train-images-idx3-ubyte.gz",
            "--test",  sample / "test-images-idx3-ubyte.gz"};
}

/// Its training set is done at once, and its test set takes long enough to be interrupted.
inline Words slowInputs()
{
    return {"--model",        input("slow.pt"), "--train",
            input("few.npz"), "--test",         resourceFolder() / "sample/train-images-idx3-ubyte.gz"};
}

inline QJsonValue findingOf(const QJsonValue &result, const QString &code)
{
    for (const QJsonValue finding : result["findings"].toArray()) {
        if (finding["code"] == code)
            return finding;
    }
    return {};
}

} // namespace latentlens::test
