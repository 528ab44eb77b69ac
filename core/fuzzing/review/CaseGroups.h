#pragma once

#include "core/store/Campaigns.h"
#include "core/store/Verdicts.h"

namespace latentlens {

/// What cases are grouped and filtered by.
enum class Facet {
    Confusion, ///< True and predicted class together.
    TrueClass,
    PredictedClass,
    Transformation, ///< A case is in the group of each that its recipe uses.
    Combination,    ///< All of a recipe's transformations.
    Original,
    Similarity, ///< SSIM, in bands of a tenth.
    Validity,
    Verdict,
    Seen,
};

struct FacetInfo
{
    Facet facet;
    const char *name; ///< As it is typed.
    const char *title;
};

/// In the order of the enum.
std::span<const FacetInfo> facets();
const FacetInfo &infoOf(Facet facet);

/// Tells the groups of one facet apart.
using GroupKey = std::int64_t;
/// A case must be in all of these groups.
using CaseFilter = std::map<Facet, GroupKey>;

struct CaseGroup
{
    GroupKey key = 0;
    std::vector<int> cases;
};

/// A campaign with its review. It owns neither.
struct JudgedCases
{
    const CampaignCases &data;
    std::span<const Judgement> judgements;
};

enum class CaseOrder { Random, Found, MostSimilar, LeastSimilar, MostConfident, MostTelling };
/// As they are typed, in the order of the enum.
std::span<const std::string> caseOrderNames();

/// The random order is always the same, and further cases leave the earlier ones' order as it is.
std::vector<int> matchingCases(const JudgedCases &judged, const CaseFilter &filter, CaseOrder order);
bool isInGroup(const JudgedCases &judged, int number, Facet facet, GroupKey key);
/// The groups that are not empty, each in the order given. The largest come first, unless the facet has an
/// order of its own.
std::vector<CaseGroup> groupCases(const JudgedCases &judged, std::span<const int> cases, Facet facet);

/// As it is typed: "gaussian-blur", "test:17".
std::string groupName(const CampaignCases &data, Facet facet, GroupKey key);
/// Refuses a name that no case of the campaign could have.
GroupKey groupNamed(const CampaignCases &data, Facet facet, const std::string &name);
/// For people.
std::string groupTitle(const CampaignCases &data, Facet facet, GroupKey key);
const char *verdictTitle(CaseVerdict verdict);
/// "True class: Shirt; Validity: Valid", or "All cases".
std::string describeFilter(const CampaignCases &data, const CaseFilter &filter);

} // namespace latentlens
