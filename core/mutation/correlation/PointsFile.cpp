#include "core/mutation/correlation/PointsFile.h"

#include "core/base/Csv.h"
#include "core/base/Text.h"
#include "core/data/common/Refusals.h"
#include "core/data/common/TextFile.h"
#include "core/data/tables/TextTable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace latentlens {
namespace {

using data::Column;
using data::excerpt;
using data::Row;

constexpr std::size_t mostSets = 1000;
constexpr std::size_t mostScores = 200;
constexpr const char *wantedColumns = "Give it a header with split, ms and a name for each score.";

/// "Mutation Score" and "mutation_score" are one name.
std::string plainName(std::string_view name)
{
    return join(data::wordsOf(name), "");
}

std::optional<double> numberIn(std::string_view cell)
{
    if (!cell.ends_with('%'))
        return data::cellNumber(cell);
    const std::optional<double> percent = data::cellNumber(trimmed(cell.substr(0, cell.size() - 1)));
    return percent ? std::optional(*percent / 100) : std::nullopt;
}

std::string scoreName(const Column &column)
{
    const std::string plain = plainName(column.name);
    return plain == "acc" || plain == "accuracy" ? "accuracy"
           : plain == "lscdratio"                ? "lscd_ratio"
           : plain == "lscd" || plain == "dsc"   ? plain
                                                 : column.name;
}

class PointsReader
{
public:
    PointsReader(const std::filesystem::path &file, Context &context)
        : m_table(file, data::readText(file, context))
        , m_context(context)
    {
        if (!m_table.hasHeader())
            throw data::inputError(file, "It has no header.", wantedColumns);
        m_set = requiredColumn("split", "set");
        m_mutationScore = requiredColumn("ms", "mutationscore");
        m_name = findColumn("mutant", "name");
        m_fault = findColumn("fault", "operator");
        m_subject = findColumn("dataset", "model");
        findScores();
    }

    StudyPoints read(std::span<const std::string> conditions)
    {
        std::vector<std::pair<std::size_t, std::string>> wanted;
        wanted.reserve(conditions.size());
        for (const std::string &condition : conditions)
            wanted.push_back(parseCondition(condition));
        m_table.forEachRow(m_context, [&](const Row &row) {
            if (std::ranges::all_of(wanted, [&](const auto &one) { return row[one.first] == one.second; }))
                readRow(row);
        });
        if (m_points.points.empty())
            throw data::inputError(m_table.file(), "It has no row with a mutation score.",
                                   conditions.empty() ? "Check the step that wrote it."
                                                      : "Check the spelling of the values in --where.");
        tellOfDoubts();
        return std::move(m_points);
    }

private:
    std::optional<Column> findColumn(std::string_view name, std::string_view otherName) const
    {
        for (const std::string_view wanted : {name, otherName}) {
            const std::vector found =
                m_table.columnsWhere([&](const Column &column) { return plainName(column.name) == wanted; });
            if (found.size() > 1)
                throw repeated(found.front());
            if (!found.empty())
                return found.front();
        }
        return {};
    }

    Column requiredColumn(std::string_view name, std::string_view otherName) const
    {
        if (const std::optional<Column> column = findColumn(name, otherName))
            return *column;
        throw data::inputError(m_table.file(), fmt::format("It has no column named {}.", name),
                               wantedColumns);
    }

    Error repeated(const Column &column) const
    {
        return data::inputError(m_table.file(),
                                fmt::format("It has more than one column named {}.", column.title()),
                                "Remove or rename all but one.");
    }

    bool mayBeScore(const Column &column) const
    {
        return !column.name.empty() && column.role != data::ColumnRole::Id &&
               !data::isOneOf(plainName(column.name), "split set ms mutationscore mutant mutantid fault "
                                                      "operator dataset model point repeat run seed setting");
    }

    /// A column that is mostly numbers is a score, so that a slip in it is refused and not passed over.
    void findScores()
    {
        std::vector<std::int64_t> lead(m_table.columns().size());
        m_table.forEachRow(m_context, [&](const Row &row) {
            for (std::size_t column = 0; column < lead.size(); ++column) {
                const Column::Kind kind = data::kindOfCell(row[column]);
                if (kind != Column::Kind::Blank)
                    lead[column] += kind == Column::Kind::Number || numberIn(row[column]) ? 1 : -1;
            }
        });
        for (const Column &column : m_table.columns()) {
            const std::string name = scoreName(column);
            if (!mayBeScore(column) || (lead[column.index] <= 0 && scoreTitle(name) == name))
                continue;
            if (m_points.scoreIndex(name) >= 0)
                throw repeated(column);
            if (m_scores.size() == mostScores)
                throw Error(Error::Kind::Limit, m_table.file(),
                            fmt::format("It has more than {} columns of scores.", mostScores), "Keep fewer.");
            m_scores.push_back(column);
            m_points.scores.push_back(name);
        }
        if (m_scores.empty())
            throw data::inputError(m_table.file(), "It has no column of scores beside ms.", wantedColumns);
    }

    std::pair<std::size_t, std::string> parseCondition(const std::string &condition) const
    {
        const std::size_t equals = condition.find('=');
        const std::string name = lowerCase(trimmed(std::string_view(condition).substr(0, equals)));
        const std::vector columns =
            m_table.columnsWhere([&](const Column &column) { return lowerCase(column.name) == name; });
        if (equals == std::string::npos || columns.empty())
            throw Error(Error::Kind::Usage, m_table.file(),
                        fmt::format("--where cannot be {}.", excerpt(condition)),
                        "Give one of the table's columns and a value, such as split=test.");
        return {columns.front().index, std::string(trimmed(std::string_view(condition).substr(equals + 1)))};
    }

    Error unfit(const Row &row, const Column &column, std::string_view why, std::string remedy) const
    {
        return m_table.errorAt(
            row.line, fmt::format("has {} in column {}, {}", excerpt(row[column.index]), column.title(), why),
            std::move(remedy));
    }

    double readNumber(const Row &row, const Column &column)
    {
        const std::string_view cell = row[column.index];
        if (cell.empty() || data::isMissingMark(cell))
            return undefined;
        const std::optional<double> number = numberIn(cell);
        if (!number || !std::isfinite(*number))
            throw unfit(row, column, "which is not a finite number", "Correct it, or leave the cell empty.");
        // Beside a decimal point, 1,234 may as well be a thousand.
        m_hasPoints |= cell.contains('.');
        m_hasCommas |= cell.contains(',');
        if (m_hasPoints && m_hasCommas)
            throw unfit(row, column, "but other numbers have another decimal mark",
                        "Write all with a decimal point, and without marks between the thousands.");
        return *number;
    }

    int readSet(const Row &row)
    {
        const std::string_view name = row[m_set.index];
        if (name.empty())
            throw m_table.errorAt(row.line, fmt::format("has nothing in column {}", m_set.title()),
                                  "Name each row's set, or remove the row.");
        const auto index = std::size_t(std::ranges::find(m_points.sets, name) - m_points.sets.begin());
        if (index == mostSets)
            throw Error(Error::Kind::Limit, m_table.file(),
                        fmt::format("It names more than {} sets.", grouped(mostSets)),
                        fmt::format("Check that column {} holds the sets.", m_set.title()));
        if (index == m_points.sets.size())
            m_points.sets.emplace_back(name);
        return int(index);
    }

    void readRow(const Row &row)
    {
        StudyPoint point{.set = readSet(row),
                         .name = m_name ? std::string(row[m_name->index]) : fmt::format("line {}", row.line),
                         .fault = m_fault ? std::string(row[m_fault->index]) : std::string(),
                         .mutationScore = readNumber(row, m_mutationScore)};
        if (point.mutationScore < 0 || point.mutationScore > 1)
            throw unfit(row, m_mutationScore, "which is no share",
                        "Give mutation scores from 0 to 1, or with a percent sign.");
        for (const Column &column : m_scores)
            point.scores.push_back(readNumber(row, column));
        if (m_subject && m_subjects.size() < 2)
            m_subjects.emplace(row[m_subject->index]);
        const auto isMissing = [](double value) { return std::isnan(value); };
        if (isMissing(point.mutationScore) || std::ranges::any_of(point.scores, isMissing))
            m_linesWithGaps.push_back(row.line);
        if (isMissing(point.mutationScore))
            m_points.leftOut.push_back({point.name, m_points.sets[point.set], "It has no mutation score."});
        else
            m_points.points.push_back(std::move(point));
    }

    void tellOfDoubts() const
    {
        const auto warn = [&](const char *code, const std::string &message) {
            m_context.note({Finding::Severity::Warning, code, message});
        };
        for (const Finding &finding : m_table.findings()) {
            if (finding.severity == Finding::Severity::Note)
                m_context.note(finding);
        }
        if (!m_linesWithGaps.empty())
            warn("missing-values",
                 fmt::format("{} a value, and so no part in its figures. The first is line {}.",
                             counted(std::ssize(m_linesWithGaps), "row lacks", "rows lack"),
                             m_linesWithGaps.front()));
        if (m_subjects.size() > 1)
            warn("several-subjects",
                 fmt::format(
                     "Column {} has several values, and all are pooled. For one of them, add --where {}.",
                     m_subject->title(), shellQuoted(m_subject->name + '=' + *m_subjects.begin())));
        for (int set = 0; set < std::ssize(m_points.sets); ++set) {
            if (std::ranges::count(m_points.points, set, &StudyPoint::set) == 1 &&
                m_points.points.size() > m_points.sets.size())
                return warn("lone-point",
                            fmt::format("The set {} has only one row, which is pooled with the rest. "
                                        "Check that it is no total and no slip of spelling.",
                                        excerpt(m_points.sets[set])));
        }
    }

    data::TextTable m_table;
    Context &m_context;
    Column m_set;
    Column m_mutationScore;
    std::optional<Column> m_name;
    std::optional<Column> m_fault;
    std::optional<Column> m_subject;
    std::vector<Column> m_scores;
    StudyPoints m_points;
    std::set<std::string> m_subjects;
    std::vector<std::int64_t> m_linesWithGaps;
    bool m_hasPoints = false;
    bool m_hasCommas = false;
};

} // namespace

StudyPoints readPoints(const std::filesystem::path &file, std::span<const std::string> conditions,
                       Context &context)
{
    return PointsReader(file, context).read(conditions);
}

void writePoints(const std::filesystem::path &file, const StudyPoints &points)
{
    CsvWriter csv(file);
    csv.text("split").text("mutant").text("fault").text("ms");
    for (const std::string &score : points.scores)
        csv.text(score);
    csv.endRow();
    for (const StudyPoint &point : points.points) {
        csv.text(points.sets[point.set])
            .text(point.name)
            .text(point.fault)
            .number(float(point.mutationScore));
        for (const double score : point.scores)
            csv.number(float(score));
        csv.endRow();
    }
    csv.commit();
}

} // namespace latentlens
