#include "core/fuzzing/review/ReviewReport.h"

#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/fuzzing/review/Audit.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

constexpr std::size_t mostGroupRows = 50;
constexpr std::array givenVerdicts{CaseVerdict::RealFailure, CaseVerdict::InvalidImage,
                                   CaseVerdict::WrongLabel, CaseVerdict::Unsure};

Json tallyJson(const VerdictTally &tally)
{
    Json json{{"count", tally.total}};
    for (std::size_t verdict = 0; verdict < tally.byVerdict.size(); ++verdict)
        json["verdicts"][verdictNames()[verdict]] = tally.byVerdict[verdict];
    for (std::size_t seen = 0; seen < tally.bySeen.size(); ++seen)
        json["seen"][seenNames()[seen]] = tally.bySeen[seen];
    return json;
}

std::vector<Value> tallyRow(const std::string &title, const VerdictTally &tally)
{
    std::vector<Value> row{title, double(tally.total)};
    for (const CaseVerdict verdict : givenVerdicts)
        row.emplace_back(double(tally.of(verdict)));
    for (const Seen seen : {Seen::Singly, Seen::WithGroup, Seen::No})
        row.emplace_back(double(tally.of(seen)));
    return row;
}

void addGroups(const ReviewReport &report, const JudgedCases &judged, Result &result, Json &json)
{
    Table table{"Verdicts", {{report.grouping ? infoOf(*report.grouping).title : ""}}};
    for (const char *title :
         {"Cases", "Real", "Invalid", "Wrong label", "Unsure", "Singly", "With a group", "Not seen"})
        table.columns.push_back({title, ValueFormat::Count});
    const VerdictTally whole = tallyVerdicts(judged.judgements, report.matching);
    json.update(tallyJson(whole));
    table.rows.push_back(tallyRow("All", whole));
    if (report.grouping) {
        const std::vector groups = groupCases(judged, report.matching, *report.grouping);
        json["groups"] = Json::array();
        for (const CaseGroup &group : groups) {
            const VerdictTally tally = tallyVerdicts(judged.judgements, group.cases);
            Json entry{{"name", groupName(judged.data, *report.grouping, group.key)}};
            entry.update(tallyJson(tally));
            json["groups"].push_back(std::move(entry));
            if (table.rows.size() <= mostGroupRows)
                table.rows.push_back(tallyRow(groupTitle(judged.data, *report.grouping, group.key), tally));
        }
        if (groups.size() > mostGroupRows)
            table.title += fmt::format(" of the {} largest groups; --json has all {}", mostGroupRows,
                                       grouped(std::ssize(groups)));
    }
    result.tables.push_back(std::move(table));
}

void addCases(const JudgedCases &judged, std::span<const int> cases, Result &result, Json &json)
{
    const CampaignCases &data = judged.data;
    Table table{"Cases",
                {{"Case"},
                 {"Class"},
                 {"Predicted"},
                 {"Original"},
                 {"Recipe"},
                 {"SSIM", ValueFormat::Number},
                 {"Validity"},
                 {"Verdict"},
                 {"Seen"},
                 {"Note"}}};
    json["cases"] = Json::array();
    for (const int number : cases) {
        const CornerCase &found = data.cases[number];
        const Judgement &judgement = judged.judgements[number];
        const std::string &label = data.campaign.classNames.at(found.label);
        const std::string &predicted = data.campaign.classNames.at(found.prediction());
        const std::string original = groupName(data, Facet::Original, found.original);
        const std::string validity = groupName(data, Facet::Validity, GroupKey(data.validity(number)));
        const std::string &verdict = verdictNames()[int(judgement.verdict)];
        const std::string &seen = seenNames()[int(judgement.seen)];
        table.rows.push_back({std::to_string(number), label, predicted, original,
                              describeRecipe(found.recipe), double(found.similarity), validity, verdict, seen,
                              judgement.note});
        json["cases"].push_back(
            {{"case", number},
             {"class", label},
             {"predicted", predicted},
             {"probability", found.top.front().probability},
             {"original", original},
             {"recipe", recipeText(found.recipe)},
             {"ssim", found.similarity},
             {"shrunk_recipe",
              data.shrunk.contains(number) ? Json(recipeText(data.shrunk.at(number).recipe)) : Json()},
             {"validity", validity},
             {"verdict", verdict},
             {"seen", seen},
             {"note", judgement.note}});
    }
    if (!cases.empty())
        result.tables.push_back(std::move(table));
}

void addAudit(const AuditSample &sample, const JudgedCases &judged, Result &result, Json &json)
{
    const AuditEstimate estimate = estimateAudit(sample, judged.judgements);
    const int counted = estimate.counted.total;
    const bool isDone = counted == std::ssize(sample.cases);
    const auto share = [](double value) { return formatValue(value, ValueFormat::Share); };
    result.scalars.push_back({"Audit", describeAudit(sample, judged.judgements), ValueFormat::Text, "audit"});
    if (counted > 0)
        result.scalars.push_back({"Real failures",
                                  fmt::format("{} (95% interval {} to {})", share(estimate.share),
                                              share(estimate.lower), share(estimate.upper)),
                                  ValueFormat::Text, "real-failures"});
    if (!isDone)
        result.scalars.push_back({"Next to judge", fmt::format("case {}", sample.cases[counted])});
    json["audit"] = {{"seed", sample.seed},
                     {"scope", sample.scope},
                     {"population", sample.population},
                     {"sample", sample.cases},
                     {"judged", counted},
                     {"next", isDone ? Json() : Json(sample.cases[counted])},
                     {"real", estimate.counted.of(CaseVerdict::RealFailure)},
                     {"unsure", estimate.counted.of(CaseVerdict::Unsure)},
                     {"share", estimate.share},
                     {"lower", estimate.lower},
                     {"upper", estimate.upper}};
}

} // namespace

Result ReviewReport::result(const JudgedCases &judged) const
{
    const Campaign &campaign = judged.data.campaign;
    Result printed{{{"Campaign", campaign.name + ", " + counted(std::ssize(judged.data.cases), "case")},
                    {"Chosen", scope}}};
    Json json{
        {"set", campaign.name}, {"total", judged.data.cases.size()}, {"scope", scope}, {"audit", nullptr}};
    if (changed) {
        printed.scalars.push_back({"Changed", counted(*changed, "case")});
        json["changed"] = *changed;
    }
    if (audit)
        addAudit(*audit, judged, printed, json);
    addGroups(*this, judged, printed, json);
    addCases(judged, std::span(matching).first(std::min<std::size_t>(matching.size(), mostListed)), printed,
             json);
    printed.json = jsonText(json);
    return printed;
}

} // namespace latentlens
