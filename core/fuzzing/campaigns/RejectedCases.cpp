#include "core/fuzzing/campaigns/RejectedCases.h"

#include "core/store/Verdicts.h"

namespace latentlens {

std::optional<Campaign> campaignOfSet(const Project &project, const StudySet &set)
{
    for (const Campaign &campaign : listCampaigns(project)) {
        if (std::error_code ignored; std::filesystem::equivalent(campaign.casesFile(), set.path, ignored))
            return campaign;
    }
    return std::nullopt;
}

std::vector<bool> rejectedCases(const Project &project, const CampaignCases &stored)
{
    std::vector judgements = storedJudgements(project, stored.campaign);
    judgements.resize(stored.cases.size());
    std::vector<bool> rejected(judgements.size());
    for (int number = 0; number < std::ssize(rejected); ++number) {
        const CaseVerdict verdict = judgements[number].verdict;
        rejected[number] =
            verdict == CaseVerdict::InvalidImage || verdict == CaseVerdict::WrongLabel ||
            (verdict != CaseVerdict::RealFailure && stored.validity(number) == Validity::Invalid);
    }
    return rejected;
}

} // namespace latentlens
