#pragma once

#include "core/base/Files.h"
#include "tests/app/Cli.h"

#include <fmt/format.h>

namespace latentlens::test {

struct ListedMutant
{
    int line = 1;
    QStringList killers;
    QString replacement = "x";
    int lastLine = 0;
    int column = 1;
    QString status;
};

inline QJsonObject strykerFile(const QString &source, const std::vector<ListedMutant> &mutants)
{
    QJsonArray list;
    for (const ListedMutant &mutant : mutants) {
        const auto at = [](int line, int column) { return QJsonObject{{"line", line}, {"column", column}}; };
        const QString status = mutant.killers.isEmpty() ? "Survived" : "Killed";
        list.append(QJsonObject{{"mutatorName", "Swap"},
                                {"replacement", mutant.replacement},
                                {"status", mutant.status.isEmpty() ? status : mutant.status},
                                {"killedBy", QJsonArray::fromStringList(mutant.killers)},
                                {"location", QJsonObject{{"start", at(mutant.line, mutant.column)},
                                                         {"end", at(std::max(mutant.line, mutant.lastLine),
                                                                    mutant.column + 1)}}}});
    }
    return {{"source", source}, {"mutants", list}};
}

inline std::string save(const std::filesystem::path &file, const std::string &text)
{
    createFolders(file.parent_path());
    writeFile(file, text);
    return file;
}

inline std::string strykerReport(const QJsonObject &files)
{
    const QJsonObject report{{"files", files}, {"config", QJsonObject{{"disableBail", true}}}};
    return QJsonDocument(report).toJson().toStdString();
}

inline std::string pitMutation(const std::string &package, int line, const std::string &killers = "")
{
    return fmt::format("<mutation detected='true' status='{}'><sourceFile>A.java</sourceFile>"
                       "<mutatedClass>{}.A$1</mutatedClass><mutatedMethod>f</mutatedMethod>"
                       "<lineNumber>{}</lineNumber><mutator>org.pitest.Call</mutator><index>3</index>"
                       "<killingTests>{}</killingTests><description>removed call to {}/A::g</description>"
                       "</mutation>\n",
                       killers.empty() ? "SURVIVED" : "KILLED", package, line, killers, package);
}

inline std::string pitReport(const std::string &mutations)
{
    return "<?xml version='1.0' encoding='UTF-8'?>\n<mutations>\n" + mutations + "</mutations>\n";
}

/// The worked case: a line is put in front and c's is edited, and then a's is deleted.
inline Words workedReports(const ScratchFolder &folder)
{
    const QStringList a{"t1"};
    const QStringList b{"t1", "t2"};
    const auto report = [&](const char *name, const QString &source,
                            const std::vector<ListedMutant> &mutants) {
        return save(folder / name, strykerReport({{"f.js", strykerFile(source, mutants)}}));
    };
    return {report("v0.json", "head\na\nb\nc\nd\n", {{2, a}, {3, b}, {4, {"t3"}}, {5}}),
            report("v1.json", "new\nhead\na\nb\nC\nd\n", {{3, a}, {4, b}, {6}}),
            report("v2.json", "new\nhead\nb\nC\nd\n", {{3, b}, {5}})};
}

inline std::vector<double> numbersIn(const QJsonValue &list)
{
    std::vector<double> numbers;
    for (const QJsonValue number : list.toArray())
        numbers.push_back(number.toDouble());
    return numbers;
}

} // namespace latentlens::test
