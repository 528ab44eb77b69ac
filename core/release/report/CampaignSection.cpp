#include "core/base/Text.h"
#include "core/fuzzing/review/ReviewReport.h"
#include "core/release/report/Sections.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

using enum ValueFormat;

std::vector<Scalar> figuresOf(const CampaignCases &data, const Study &study)
{
    const Campaign &campaign = data.campaign;
    const auto seed =
        std::ranges::find_if(campaign.arguments, [](const auto &flag) { return flag.first == "seed"; });
    int judged = 0;
    int valid = 0;
    for (int number = 0; number < std::ssize(data.cases); ++number) {
        judged += data.validity(number) != Validity::Unknown;
        valid += data.validity(number) == Validity::Valid;
    }
    return {{"State", campaign.isFinished ? "Finished" : "Not finished"},
            {"Found with", campaign.modelHash == study.modelHash
                               ? "The model of this report"
                               : "Another model, with the SHA-256 " + campaign.modelHash},
            {"Criterion and seed",
             campaign.criterion + ", " + (seed == campaign.arguments.end() ? "0" : seed->second)},
            givenSettings(campaign.arguments),
            {"Candidates", double(campaign.candidates), Count},
            {"Distinct failures", double(data.cases.size()), Count},
            {"Validity", judged == 0
                             ? "Not checked"
                             : fmt::format("{} of {} checked are valid", grouped(valid), grouped(judged))}};
}

ImageSet picturesOf(const JudgedCases &judged, std::span<const int> cases, const std::string &title)
{
    constexpr std::size_t most = 12;
    const CampaignCases &data = judged.data;
    const CampaignImages images(data.campaign);
    const std::span shown = cases.first(std::min(most, cases.size()));
    ImageSet set{fmt::format("{}: {} at random of {}, each beside its original", title, shown.size(),
                             grouped(std::ssize(cases)))};
    for (const int number : shown) {
        const CornerCase &found = data.cases[number];
        set.entries.push_back(
            {{images.original(found.original), images.cornerCase(number)},
             fmt::format("{}: {} as {}\n{}", number, data.campaign.classNames[found.label],
                         data.campaign.classNames[found.prediction()], describeRecipe(found.recipe))});
    }
    return set;
}

Table notesOf(std::span<const Judgement> judgements)
{
    Table table{"The reviewers' notes", {{"Case"}, {"Verdict"}, {"Note"}}};
    for (std::size_t number = 0; number < judgements.size(); ++number) {
        if (const Judgement &judgement = judgements[number]; !judgement.note.empty())
            table.rows.push_back({std::to_string(number), verdictTitle(judgement.verdict), judgement.note});
    }
    return table;
}

std::string markupOf(const ReportSource &source, const Campaign &campaign)
{
    const CampaignCases data = readCases(source.project, campaign);
    const VerdictStore store(source.project, data.campaign);
    const std::vector<Judgement> judgements = store.log().judgements(int(data.cases.size()));
    const JudgedCases judged{data, judgements};
    const ReviewReport report{.matching = matchingCases(judged, {}, CaseOrder::Random),
                              .grouping = Facet::TrueClass,
                              .audit = store.audit()};
    Result review = report.result(judged);
    std::erase_if(review.scalars,
                  [](const Scalar &scalar) { return scalar.id != "audit" && scalar.id != "real-failures"; });
    if (!report.audit)
        review.scalars.push_back({"Audit", "None was drawn, so the share of real failures is not known"});
    review.scalars.insert_range(review.scalars.begin(), figuresOf(data, source.study));
    for (const CaseGroup &group : groupCases(judged, report.matching, Facet::Verdict))
        review.imageSets.push_back(
            picturesOf(judged, group.cases, groupTitle(data, Facet::Verdict, group.key)));
    return html::element("h3", campaign.name) + html::of(review) + html::of(notesOf(judgements));
}

} // namespace

html::Section campaignSection(const ReportSource &source)
{
    std::string markup;
    for (const Campaign &campaign : listCampaigns(source.project)) {
        source.progress.step("Reading the campaigns", 0, 0);
        markup += markupOf(source, campaign);
    }
    return {"Corner cases", markup.empty() ? html::element("p", "No campaign was run.") : markup};
}

} // namespace latentlens
