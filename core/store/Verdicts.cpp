#include "core/store/Verdicts.h"

#include "core/base/Text.h"
#include "core/store/Campaigns.h"
#include "core/store/Database.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace latentlens {
namespace {

constexpr const char *reviewSchema = R"(
CREATE TABLE IF NOT EXISTS review_steps (id INTEGER PRIMARY KEY, campaign INTEGER NOT NULL, kind TEXT NOT NULL,
    verdict TEXT NOT NULL, text TEXT NOT NULL, cases TEXT NOT NULL, time TEXT NOT NULL, undone INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS review_audits (campaign INTEGER PRIMARY KEY, seed INTEGER NOT NULL,
    population INTEGER NOT NULL, scope TEXT NOT NULL, cases TEXT NOT NULL);
)";

const std::array<std::string, 3> kindNames{"single", "group", "note"};

[[noreturn]] void refuse(const std::string &value)
{
    // The database turns this into its message for a damaged project.
    throw SQLite::Exception("its review holds \"" + value.substr(0, 40) + '"');
}

template <typename Enum>
Enum named(std::span<const std::string> names, const std::string &name)
{
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        refuse(name);
    return Enum(found - names.begin());
}

std::string listed(std::span<const int> cases)
{
    std::string text;
    for (const int number : cases)
        text += (text.empty() ? "" : ",") + std::to_string(number);
    return text;
}

std::vector<int> numbersIn(const std::string &list)
{
    std::vector<int> cases;
    for (const std::string &field : split(list, ',')) {
        const std::optional number = parseInteger(field);
        if (!number || *number < 0 || *number > std::numeric_limits<int>::max())
            refuse(field);
        cases.push_back(int(*number));
    }
    return cases;
}

bool changeOneRow(const Project &project, const char *sql, std::int64_t campaign)
{
    bool changed = false;
    project.database().write([&](SQLite::Database &db) {
        db.exec(reviewSchema);
        execute(db, sql, campaign);
        changed = db.getChanges() > 0;
    });
    return changed;
}

} // namespace

std::span<const std::string> verdictNames()
{
    static const std::array<std::string, 5> names{"none", "real", "invalid", "wrong-label", "unsure"};
    return names;
}

std::span<const std::string> seenNames()
{
    static const std::array<std::string, 3> names{"not-seen", "singly", "group"};
    return names;
}

int ReviewStep::applyTo(std::span<Judgement> judgements) const
{
    const Seen seen = verdict == CaseVerdict::None ? Seen::No
                      : kind == Kind::Single       ? Seen::Singly
                                                   : Seen::WithGroup;
    int changed = 0;
    for (const int number : cases) {
        if (number >= std::ssize(judgements))
            continue;
        Judgement &judgement = judgements[number];
        if (kind == Kind::Note) {
            changed += std::exchange(judgement.note, text) != text ? 1 : 0;
        } else if (kind == Kind::Single || judgement.seen != Seen::Singly) {
            changed += judgement.verdict != verdict || judgement.seen != seen ? 1 : 0;
            judgement.verdict = verdict;
            judgement.seen = seen;
        }
    }
    return changed;
}

std::vector<Judgement> ReviewLog::judgements(int caseCount) const
{
    std::vector<Judgement> all(caseCount);
    for (const ReviewStep &step : std::span(steps).first(doneCount))
        step.applyTo(all);
    return all;
}

VerdictStore::VerdictStore(const Project &project, const Campaign &campaign)
    : m_project(project)
    , m_campaign(campaign.id)
{
}

ReviewLog VerdictStore::log() const
{
    ReviewLog log;
    const auto take = [&](SQLite::Statement &row) {
        log.steps.push_back({named<ReviewStep::Kind>(kindNames, textAt(row, 0)),
                             named<CaseVerdict>(verdictNames(), textAt(row, 1)), textAt(row, 2),
                             numbersIn(textAt(row, 3))});
        log.doneCount += row.getColumn(4).getInt() == 0 ? 1 : 0;
    };
    m_project.database().read([&](SQLite::Database &db) {
        if (db.tableExists("review_steps"))
            forEachRow(db,
                       "SELECT kind, verdict, text, cases, undone FROM review_steps WHERE campaign = ? "
                       "ORDER BY id",
                       take, m_campaign);
    });
    return log;
}

void VerdictStore::add(const ReviewStep &step)
{
    m_project.database().write([&](SQLite::Database &db) {
        db.exec(reviewSchema);
        execute(db, "DELETE FROM review_steps WHERE campaign = ? AND undone", m_campaign);
        execute(db,
                "INSERT INTO review_steps VALUES (NULL, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'), 0)",
                m_campaign, kindNames[int(step.kind)], verdictNames()[int(step.verdict)], step.text,
                listed(step.cases));
    });
}

bool VerdictStore::undo()
{
    return changeOneRow(m_project,
                        "UPDATE review_steps SET undone = 1 WHERE id = "
                        "(SELECT max(id) FROM review_steps WHERE campaign = ? AND NOT undone)",
                        m_campaign);
}

bool VerdictStore::redo()
{
    return changeOneRow(m_project,
                        "UPDATE review_steps SET undone = 0 WHERE id = "
                        "(SELECT min(id) FROM review_steps WHERE campaign = ? AND undone)",
                        m_campaign);
}

std::optional<AuditSample> VerdictStore::audit() const
{
    std::optional<AuditSample> sample;
    const auto take = [&](SQLite::Statement &row) {
        sample = AuditSample{std::uint64_t(row.getColumn(0).getInt64()), row.getColumn(1).getInt(),
                             textAt(row, 2), numbersIn(textAt(row, 3))};
    };
    m_project.database().read([&](SQLite::Database &db) {
        if (db.tableExists("review_audits"))
            forEachRow(db, "SELECT seed, population, scope, cases FROM review_audits WHERE campaign = ?",
                       take, m_campaign);
    });
    return sample;
}

void VerdictStore::setAudit(const AuditSample &sample)
{
    m_project.database().write([&](SQLite::Database &db) {
        db.exec(reviewSchema);
        execute(db, "INSERT OR REPLACE INTO review_audits VALUES (?, ?, ?, ?, ?)", m_campaign,
                std::int64_t(sample.seed), sample.population, sample.scope, listed(sample.cases));
    });
}

std::vector<Judgement> storedJudgements(const Project &project, const Campaign &campaign)
{
    return VerdictStore(project, campaign).log().judgements(campaign.caseCount);
}

} // namespace latentlens
