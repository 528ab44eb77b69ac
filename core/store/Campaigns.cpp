#include "core/store/Campaigns.h"

#include "core/base/Error.h"
#include "core/base/GrowingFile.h"
#include "core/base/Text.h"
#include "core/store/CampaignRows.h"
#include "core/store/Checksums.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

constexpr std::size_t mostStepsInRecipe = 3;

Campaign campaignAt(SQLite::Statement &row, const Project &project)
{
    Campaign campaign{.id = row.getColumn(0).getInt64(),
                      .name = textAt(row, 1),
                      .criterion = textAt(row, 2),
                      .classNames = split(textAt(row, 4), '\0'),
                      .space = textAt(row, 5),
                      .modelHash = textAt(row, 6),
                      .isFinished = row.getColumn(7).getInt() != 0,
                      .caseCount = row.getColumn(8).getInt(),
                      .curve = valuesAt<Tally>(row, 9)};
    campaign.folder = project.folder() / "campaigns" / std::to_string(campaign.id);
    const std::vector words = split(textAt(row, 3), '\0');
    for (std::size_t i = 0; i + 1 < words.size(); i += 2)
        campaign.arguments.emplace_back(words[i], words[i + 1]);
    if (!campaign.curve.empty()) {
        campaign.iterations = campaign.curve.back().iterations;
        campaign.candidates = campaign.curve.back().candidates;
        campaign.failures = campaign.curve.back().failures;
    }
    if (!row.isColumnNull(10))
        campaign.validityThreshold = row.getColumn(10).getDouble();
    return campaign;
}

std::vector<Campaign> selectCampaigns(SQLite::Database &db, const Project &project)
{
    std::vector<Campaign> campaigns;
    if (db.tableExists("campaigns"))
        forEachRow(
            db,
            "SELECT id, name, criterion, arguments, classes, space, model_hash, finished, cases, curve, "
            "threshold FROM campaigns LEFT JOIN case_validity ON campaign = id ORDER BY id",
            [&](SQLite::Statement &row) { campaigns.push_back(campaignAt(row, project)); });
    return campaigns;
}

Variant variantAt(SQLite::Statement &row)
{
    return {parseRecipe(textAt(row, 0)), valuesAt<ClassScore>(row, 1), float(row.getColumn(2).getDouble())};
}

bool isConsistent(const CampaignCases &read)
{
    const auto isClass = [&](int index) {
        return index >= 0 && index < std::ssize(read.campaign.classNames);
    };
    const auto isVariant = [&](const Variant &variant) {
        return !variant.top.empty() && std::ranges::all_of(variant.top, isClass, &ClassScore::index) &&
               variant.recipe.size() <= mostStepsInRecipe;
    };
    const auto isCase = [&](const CornerCase &found) {
        return isVariant(found) && isClass(found.label) && found.original >= 0 &&
               found.original < std::ssize(read.originals);
    };
    const auto isOriginal = [&](const Original &original) {
        return isClass(original.label) && std::ranges::all_of(original.top, isClass, &ClassScore::index);
    };
    return std::ssize(read.cases) == read.campaign.caseCount && std::ranges::all_of(read.cases, isCase) &&
           std::ranges::all_of(read.originals, isOriginal) &&
           std::ranges::all_of(read.shrunk, [&](const auto &entry) { return isVariant(entry.second); });
}

void selectCases(SQLite::Database &db, CampaignCases &read)
{
    const std::int64_t id = read.campaign.id;
    forEachRow(
        db,
        "SELECT recipe, top, ssim, original, label, iteration FROM cases WHERE campaign = ? ORDER BY number",
        [&](SQLite::Statement &row) {
            read.cases.push_back({variantAt(row), row.getColumn(3).getInt(), row.getColumn(4).getInt(),
                                  row.getColumn(5).getInt64()});
        },
        id);
    forEachRow(
        db,
        "SELECT set_name, sample, fingerprint, label, top FROM originals WHERE campaign = ? ORDER BY number",
        [&](SQLite::Statement &row) {
            read.originals.push_back({textAt(row, 0), textAt(row, 1),
                                      std::uint64_t(row.getColumn(2).getInt64()), row.getColumn(3).getInt(),
                                      valuesAt<ClassScore>(row, 4)});
        },
        id);
    forEachRow(
        db, "SELECT recipe, top, ssim, number FROM shrunk_cases WHERE campaign = ?",
        [&](SQLite::Statement &row) { read.shrunk[row.getColumn(3).getInt()] = variantAt(row); }, id);
    forEachRow(
        db, "SELECT errors FROM case_validity WHERE campaign = ?",
        [&](SQLite::Statement &row) { read.rebuildErrors = valuesAt<float>(row, 0); }, id);
    if (db.tableExists("case_checks"))
        forEachRow(
            db, "SELECT failed FROM case_checks WHERE campaign = ?",
            [&](SQLite::Statement &row) { read.checks = valuesAt<FailedChecks>(row, 0); }, id);
    read.rebuildErrors.resize(read.cases.size(), float(undefined));
}

} // namespace

std::vector<std::string> FailedChecks::names() const
{
    std::vector<std::string> failed;
    for (std::size_t check = 0; check < validityCheckNames.size(); ++check) {
        if (has(ValidityCheck(check)))
            failed.push_back(validityCheckNames[check]);
    }
    return failed;
}

FailedChecks CampaignCases::failedChecks(int index) const
{
    if (index < std::ssize(checks))
        return checks[index];
    FailedChecks failed;
    if (rebuildErrors[index] >= campaign.validityThreshold)
        failed.add(ValidityCheck::Autoencoder);
    return failed;
}

Validity CampaignCases::validity(int index) const
{
    if (std::isnan(rebuildErrors[index]) || std::isnan(campaign.validityThreshold))
        return Validity::Unknown;
    return failedChecks(index).any() ? Validity::Invalid : Validity::Valid;
}

CampaignImages::CampaignImages(const Campaign &campaign)
    : m_cases(openCasePack(campaign.casesFile()))
    , m_originals(openCasePack(campaign.originalsFile()))
{
}

cv::Mat CampaignImages::cornerCase(int index) const
{
    return m_cases->image(index).pixels;
}

cv::Mat CampaignImages::original(int index) const
{
    return m_originals->image(index).pixels;
}

std::vector<Campaign> listCampaigns(const Project &project)
{
    std::vector<Campaign> campaigns;
    project.database().read([&](SQLite::Database &db) { campaigns = selectCampaigns(db, project); });
    return campaigns;
}

std::optional<Campaign> findCampaign(const Project &project, const std::string &name)
{
    const std::vector campaigns = listCampaigns(project);
    const auto found = std::ranges::find(campaigns, name, &Campaign::name);
    return found == campaigns.end() ? std::nullopt : std::optional(*found);
}

Campaign campaignNamed(const Project &project, const std::string &name)
{
    std::vector<std::string> names;
    for (const Campaign &campaign : listCampaigns(project)) {
        if (campaign.name == name)
            return campaign;
        names.push_back(campaign.name);
    }
    throw Error(Error::Kind::Usage, project.folder(),
                fmt::format("The project has no campaign named \"{}\".", name),
                names.empty() ? "Run one with fuzz." : fmt::format("Choose one of {}.", join(names, ", ")));
}

bool isRunning(const Campaign &campaign)
{
    return FileLock::isHeld(campaign.folder / campaignLockName);
}

void verifyCampaignFiles(const Project &project, const Campaign &campaign)
{
    std::vector<std::tuple<std::filesystem::path, std::int64_t, std::int64_t, std::int64_t>> pieces;
    project.database().read([&](SQLite::Database &db) {
        if (db.tableExists("campaign_checksums"))
            forEachRow(
                db, "SELECT file, first_byte, end_byte, checksum FROM campaign_checksums WHERE campaign = ?",
                [&](SQLite::Statement &row) {
                    pieces.emplace_back(campaign.folder / std::filesystem::path(textAt(row, 0)).filename(),
                                        row.getColumn(1).getInt64(), row.getColumn(2).getInt64(),
                                        row.getColumn(3).getInt64());
                },
                campaign.id);
    });
    for (const auto &[file, begin, end, checksum] : pieces) {
        if (std::cmp_less(InputFile(file).size(), end) ||
            checksumOfRange(file, begin, end) != std::uint64_t(checksum))
            throw Error(Error::Kind::Storage, file,
                        fmt::format("The stored cases of \"{}\" are damaged: their checksum is wrong.",
                                    campaign.name),
                        "Restore the project from a copy.");
    }
}

CampaignCases readCases(const Project &project, const Campaign &campaign)
{
    CampaignCases read;
    project.database().read([&](SQLite::Database &db) {
        for (Campaign &present : selectCampaigns(db, project)) {
            if (present.id == campaign.id) {
                read.campaign = std::move(present);
                selectCases(db, read);
            }
        }
    });
    if (read.campaign.id != campaign.id || !isConsistent(read))
        throw Error(Error::Kind::Storage, project.folder(),
                    fmt::format("The stored cases of \"{}\" are damaged.", campaign.name),
                    "Restore the project from a copy.");
    return read;
}

void storeValidity(Project &project, const Campaign &campaign, std::span<const float> rebuildErrors,
                   double threshold, std::span<const FailedChecks> checks)
{
    project.database().write([&](SQLite::Database &db) {
        SQLite::Statement statement(db, "INSERT OR REPLACE INTO case_validity VALUES (?, ?, ?)");
        statement.bind(1, campaign.id);
        statement.bind(2, threshold);
        bindValues(statement, 3, rebuildErrors);
        statement.exec();
        db.exec(
            "CREATE TABLE IF NOT EXISTS case_checks (campaign INTEGER PRIMARY KEY, failed BLOB NOT NULL)");
        SQLite::Statement failed(db, "INSERT OR REPLACE INTO case_checks VALUES (?, ?)");
        failed.bind(1, campaign.id);
        bindValues(failed, 2, checks);
        failed.exec();
    });
}

void storeShrunk(Project &project, const Campaign &campaign, const std::map<int, Variant> &shrunk)
{
    project.database().write([&](SQLite::Database &db) {
        SQLite::Statement statement(db, "INSERT OR REPLACE INTO shrunk_cases VALUES (?, ?, ?, ?, ?)");
        statement.bind(1, campaign.id);
        for (const auto &[number, variant] : shrunk) {
            statement.bind(2, number);
            bindVariant(statement, 3, variant);
            statement.exec();
            statement.reset();
        }
    });
}

std::vector<std::optional<SampleRef>> findOriginals(const LoadedStudy &study,
                                                    std::span<const Original> originals)
{
    std::vector<std::optional<SampleRef>> samples(originals.size());
    for (int set = 0; set < study.setCount(); ++set) {
        std::vector<std::size_t> places;
        std::vector<std::string> keys;
        for (std::size_t place = 0; place < originals.size(); ++place) {
            if (originals[place].set == study.sets[set].name) {
                places.push_back(place);
                keys.push_back(originals[place].key);
            }
        }
        if (keys.empty())
            continue;
        for (std::size_t i = 0; const int row : study.tables[set]->keys.find(keys)) {
            const std::size_t place = places[i++];
            if (row >= 0 && study.tables[set]->fingerprint(row) == originals[place].fingerprint)
                samples[place] = SampleRef{set, row};
        }
    }
    return samples;
}

} // namespace latentlens
