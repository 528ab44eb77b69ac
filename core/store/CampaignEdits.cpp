#include "core/store/CampaignEdits.h"

#include "core/base/Error.h"
#include "core/base/GrowingFile.h"
#include "core/base/Text.h"
#include "core/store/CampaignRows.h"
#include "core/store/Verdicts.h"

#include <fmt/format.h>

#include <set>

namespace latentlens {
namespace {

void refuseIfRunning(const FileLock &lock, const Project &project, const Campaign &campaign)
{
    if (!lock.isMine())
        throw Error(Error::Kind::Usage, project.folder(),
                    fmt::format("The campaign \"{}\" is running.", campaign.name), "Stop it first.");
}

/// Its own name counts even while it is not among the sets, unless another set has taken that.
std::set<std::string> setNamesOf(const Project &project, const Campaign &campaign)
{
    std::set names{campaign.name};
    for (const StudySet &set : project.study().sets) {
        if (std::error_code ignored; set.path == campaign.casesFile() ||
                                     std::filesystem::equivalent(campaign.casesFile(), set.path, ignored))
            names.insert(set.name);
        else
            names.erase(set.name);
    }
    return names;
}

} // namespace

void renameCampaign(Project &project, const Campaign &campaign, const std::string &name)
{
    if (trimmed(name).empty())
        throw Error(Error::Kind::Usage, {}, "The new name is blank.", "Give a name.");
    const bool ownsSet = setNamesOf(project, campaign).contains(campaign.name);
    project.database().write([&](SQLite::Database &db) {
        const FileLock lock(campaign.folder / campaignLockName);
        refuseIfRunning(lock, project, campaign);
        if (name == campaign.name)
            return;
        forEachRow(
            db, "SELECT name FROM campaigns WHERE name = ?1 UNION SELECT name FROM sets WHERE name = ?1",
            [&](SQLite::Statement &) {
                throw Error(Error::Kind::Usage, project.folder(),
                            fmt::format("The project has a campaign or a data set named \"{}\".", name),
                            "Choose another name.");
            },
            name);
        execute(db, "UPDATE campaigns SET name = ? WHERE id = ?", name, campaign.id);
        if (!ownsSet)
            return;
        execute(db, "UPDATE sets SET name = ? WHERE name = ?", name, campaign.name);
        execute(db, "UPDATE OR REPLACE marks SET set_name = ? WHERE set_name = ?", name, campaign.name);
    });
}

std::string describeReviewWork(const Project &project, const Campaign &campaign)
{
    const std::vector judgements = storedJudgements(project, campaign);
    const std::set names = setNamesOf(project, campaign);
    const auto marksCases = [&](const auto &mark) {
        return std::ranges::any_of(names,
                                   [&](const std::string &name) { return mark.second.contains(name); });
    };
    std::vector<std::string> parts;
    const auto add = [&](std::int64_t count, const char *one, const char *several) {
        if (count > 0)
            parts.push_back(counted(count, one, several));
    };
    add(std::ssize(judgements) - std::ranges::count(judgements, CaseVerdict::None, &Judgement::verdict),
        "verdict", "verdicts");
    add(std::ranges::count_if(judgements, [](const Judgement &one) { return !one.note.empty(); }), "note",
        "notes");
    add(std::ranges::count_if(project.marks(), marksCases), "tag or selection", "tags or selections");
    return join(parts, " and ");
}

void deleteCampaign(Project &project, const Campaign &campaign)
{
    const std::set names = setNamesOf(project, campaign);
    project.database().write([&](SQLite::Database &db) {
        std::optional<FileLock> lock;
        if (std::filesystem::exists(campaign.folder))
            refuseIfRunning(lock.emplace(campaign.folder / campaignLockName), project, campaign);
        for (const char *table :
             {"campaign_states", "campaign_checksums", "cases", "originals", "shrunk_cases", "case_validity",
              "case_checks", "review_steps", "review_audits"}) {
            if (db.tableExists(table))
                execute(db, fmt::format("DELETE FROM {} WHERE campaign = ?", table).c_str(), campaign.id);
        }
        execute(db, "DELETE FROM campaigns WHERE id = ?", campaign.id);
        for (const std::string &name : names) {
            execute(db, "DELETE FROM sets WHERE name = ?", name);
            execute(db, "DELETE FROM marks WHERE set_name = ?", name);
        }
    });
    std::error_code ignored; // Nothing refers to what may be left.
    std::filesystem::remove_all(campaign.folder, ignored);
}

} // namespace latentlens
