#include "core/fuzzing/campaigns/CampaignResult.h"

#include <algorithm>
#include <cmath>

namespace latentlens {
namespace {

template <typename T>
Plot::Series seriesOf(const Campaign &campaign, const std::string &name, T Tally::*figure)
{
    Plot::Series series{.name = name};
    for (const Tally &point : campaign.curve) {
        if (const auto value = double(point.*figure); !std::isnan(value)) {
            series.x.push_back(double(point.iterations));
            series.y.push_back(value);
        }
    }
    return series;
}

} // namespace

std::string coverageSubject(const Campaign &campaign)
{
    if (campaign.criterion == "lscd" || campaign.criterion == "random" || campaign.criterion == "margin")
        return "class pairs";
    std::string name = campaign.criterion;
    std::ranges::transform(name, name.begin(), [](char letter) { return char(letter - 'a' + 'A'); });
    return name;
}

Result campaignResult(const Campaign &campaign)
{
    const Tally now = campaign.curve.empty() ? Tally{.cases = campaign.caseCount} : campaign.curve.back();
    const std::string coverage = "Coverage (" + coverageSubject(campaign) + ")";
    const auto plot = [](const std::string &title, const char *unit, std::vector<Plot::Series> series) {
        return Plot{.title = title, .xTitle = "Iterations", .yTitle = unit, .series = std::move(series)};
    };
    Result result{.scalars = {{"Campaign", campaign.name},
                              {"Criterion", campaign.criterion},
                              {"Iterations", double(now.iterations), ValueFormat::Count},
                              {"Model calls", double(now.candidates), ValueFormat::Count},
                              {"Cases with repeats", double(now.failures), ValueFormat::Count},
                              {"Distinct failures", double(now.cases), ValueFormat::Count},
                              {coverage, now.coverage, ValueFormat::Share},
                              {"LSCD", now.lscd, ValueFormat::Number}},
                  .plots = {plot(coverage, "Covered", {seriesOf(campaign, "", &Tally::coverage)}),
                            plot("Failures", "Count",
                                 {seriesOf(campaign, "Distinct", &Tally::cases),
                                  seriesOf(campaign, "With repeats", &Tally::failures)}),
                            plot("LSCD of the cases", "LSCD", {seriesOf(campaign, "", &Tally::lscd)})}};
    result.plots.front().isShare = true;
    return result;
}

} // namespace latentlens
