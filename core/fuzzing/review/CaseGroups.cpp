#include "core/fuzzing/review/CaseGroups.h"

#include "core/base/Error.h"
#include "core/base/Random.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace latentlens {
namespace {

constexpr int similarityBands = 10;

constexpr auto facetTable = std::to_array<FacetInfo>({
    {Facet::Confusion, "confusion", "True → predicted class"},
    {Facet::TrueClass, "class", "True class"},
    {Facet::PredictedClass, "predicted", "Predicted class"},
    {Facet::Transformation, "transformation", "Transformation"},
    {Facet::Combination, "combination", "Combination"},
    {Facet::Original, "original", "Original"},
    {Facet::Similarity, "ssim", "Similarity"},
    {Facet::Validity, "validity", "Validity"},
    {Facet::Verdict, "verdict", "Verdict"},
    {Facet::Seen, "seen", "Seen"},
});

GroupKey bitOf(Transformation transformation)
{
    return GroupKey(1) << int(transformation);
}

GroupKey classCountOf(const CampaignCases &data)
{
    return std::ssize(data.campaign.classNames);
}

/// For a single transformation it is the key of the combination, which has a bit for each.
GroupKey keyOf(const JudgedCases &judged, int number, Facet facet)
{
    const CornerCase &found = judged.data.cases[number];
    switch (facet) {
    case Facet::Confusion:
        return found.label * classCountOf(judged.data) + found.prediction();
    case Facet::TrueClass:
        return found.label;
    case Facet::PredictedClass:
        return found.prediction();
    case Facet::Transformation:
    case Facet::Combination: {
        GroupKey bits = 0;
        for (const Step &step : found.recipe)
            bits |= bitOf(step.transformation);
        return bits;
    }
    case Facet::Original:
        return found.original;
    case Facet::Similarity:
        return found.similarity > 0 ? std::min(int(found.similarity * similarityBands), similarityBands - 1)
                                    : 0;
    case Facet::Validity:
        return GroupKey(judged.data.validity(number));
    case Facet::Verdict:
        return GroupKey(judged.judgements[number].verdict);
    case Facet::Seen:
        return GroupKey(judged.judgements[number].seen);
    }
    return 0;
}

/// A case tells most when its original was confidently right and the change is small.
double tellingness(const CampaignCases &data, int number)
{
    constexpr double forEachSeverity = 0.9;
    const CornerCase &found = data.cases[number];
    const TopClasses &before = data.originals[found.original].top;
    const double lead = before.size() < 2 ? 1 : before[0].probability - before[1].probability;
    return lead * std::pow(forEachSeverity, totalSeverity(found.recipe)) -
           (data.validity(number) == Validity::Invalid);
}

double rankOf(const CampaignCases &data, int number, CaseOrder order)
{
    const CornerCase &found = data.cases[number];
    switch (order) {
    case CaseOrder::Random:
        // Not a seed that an audit is likely to get, so that its sample is not the head of this order.
        return RandomStream(0x5ca77e12, number).uniform();
    case CaseOrder::MostSimilar:
        return -found.similarity;
    case CaseOrder::LeastSimilar:
        return found.similarity;
    case CaseOrder::MostConfident:
        return -found.top.front().probability;
    case CaseOrder::MostTelling:
        return -tellingness(data, number);
    default:
        return 0;
    }
}

std::string joinTransformations(GroupKey bits, const char *TransformationInfo::*text, const char *separator)
{
    std::vector<std::string> parts;
    for (const TransformationInfo &info : transformations()) {
        if (bits & bitOf(info.transformation))
            parts.emplace_back(info.*text);
    }
    return join(parts, separator);
}

/// Of the facets whose keys count up from 0.
GroupKey keyCount(const CampaignCases &data, Facet facet)
{
    switch (facet) {
    case Facet::Confusion:
        return classCountOf(data) * classCountOf(data);
    case Facet::Original:
        return std::ssize(data.originals);
    case Facet::Similarity:
        return similarityBands;
    case Facet::Validity:
        return 3;
    case Facet::Verdict:
        return std::ssize(verdictNames());
    case Facet::Seen:
        return std::ssize(seenNames());
    default:
        return classCountOf(data);
    }
}

} // namespace

std::span<const FacetInfo> facets()
{
    return facetTable;
}

const FacetInfo &infoOf(Facet facet)
{
    return facetTable[int(facet)];
}

std::span<const std::string> caseOrderNames()
{
    static const std::array<std::string, 6> names{"random",        "found",          "most-similar",
                                                  "least-similar", "most-confident", "most-telling"};
    return names;
}

bool isInGroup(const JudgedCases &judged, int number, Facet facet, GroupKey key)
{
    const GroupKey own = keyOf(judged, number, facet);
    return facet == Facet::Transformation ? (own & key) == key : own == key;
}

std::vector<int> matchingCases(const JudgedCases &judged, const CaseFilter &filter, CaseOrder order)
{
    std::vector<std::pair<double, int>> ranked;
    for (int number = 0; number < std::ssize(judged.data.cases); ++number) {
        const auto holds = [&](const auto &group) {
            return isInGroup(judged, number, group.first, group.second);
        };
        if (std::ranges::all_of(filter, holds))
            ranked.emplace_back(rankOf(judged.data, number, order), number);
    }
    std::ranges::sort(ranked);
    std::vector<int> cases(ranked.size());
    std::ranges::transform(ranked, cases.begin(), &std::pair<double, int>::second);
    return cases;
}

std::vector<CaseGroup> groupCases(const JudgedCases &judged, std::span<const int> cases, Facet facet)
{
    std::vector<CaseGroup> groups;
    std::unordered_map<GroupKey, std::size_t> places;
    const auto add = [&](GroupKey key, int number) {
        const auto [place, isNew] = places.try_emplace(key, groups.size());
        if (isNew)
            groups.push_back({key});
        groups[place->second].cases.push_back(number);
    };
    for (const int number : cases) {
        const GroupKey key = keyOf(judged, number, facet);
        if (facet != Facet::Transformation)
            add(key, number);
        for (GroupKey bits = facet == Facet::Transformation ? key : 0; bits != 0; bits &= bits - 1)
            add(bits & -bits, number);
    }
    const bool hasOwnOrder = facet >= Facet::Similarity;
    std::ranges::sort(groups, {}, [&](const CaseGroup &group) {
        return std::pair<GroupKey, GroupKey>(hasOwnOrder ? 0 : -std::ssize(group.cases), group.key);
    });
    return groups;
}

std::string groupName(const CampaignCases &data, Facet facet, GroupKey key)
{
    const std::vector<std::string> &classes = data.campaign.classNames;
    switch (facet) {
    case Facet::Confusion:
        return classes.at(key / classCountOf(data)) + " → " + classes.at(key % classCountOf(data));
    case Facet::Transformation:
    case Facet::Combination:
        return joinTransformations(key, &TransformationInfo::name, "+");
    case Facet::Original:
        return data.originals.at(key).set + ':' + data.originals.at(key).key;
    case Facet::Similarity:
        return fmt::format("0.{}", key);
    case Facet::Validity:
        return std::array{"unknown", "valid", "invalid"}.at(key);
    case Facet::Verdict:
        return verdictNames()[key];
    case Facet::Seen:
        return seenNames()[key];
    default:
        return classes.at(key);
    }
}

GroupKey groupNamed(const CampaignCases &data, Facet facet, const std::string &name)
{
    if (facet == Facet::Transformation || facet == Facet::Combination) {
        GroupKey bits = 0;
        for (const std::string &part : split(name, '+'))
            bits |= bitOf(transformationNamed(trimmed(part)));
        return bits;
    }
    constexpr std::size_t mostListed = 12;
    std::vector<std::string> known;
    for (GroupKey key = 0; key < keyCount(data, facet); ++key) {
        std::string candidate = groupName(data, facet, key);
        if (candidate == name)
            return key;
        if (known.size() <= mostListed)
            known.push_back(known.size() < mostListed ? std::move(candidate) : "…");
    }
    throw Error(Error::Kind::Usage, {},
                fmt::format("--{} cannot be \"{}\" in the campaign \"{}\".", infoOf(facet).name, name,
                            data.campaign.name),
                known.empty() ? "It has no cases." : "Give one of " + join(known, ", ") + '.');
}

const char *verdictTitle(CaseVerdict verdict)
{
    return std::array{"No verdict", "Real failure", "Invalid image", "Wrong label", "Unsure"}.at(
        int(verdict));
}

std::string groupTitle(const CampaignCases &data, Facet facet, GroupKey key)
{
    switch (facet) {
    case Facet::Transformation:
    case Facet::Combination:
        return joinTransformations(key, &TransformationInfo::title, " + ");
    case Facet::Original: {
        const Original &original = data.originals.at(key);
        return fmt::format("{}: {} ({})", original.set, original.key,
                           data.campaign.classNames.at(original.label));
    }
    case Facet::Similarity:
        return key == 0 ? "SSIM under 0.1"
                        : fmt::format("SSIM 0.{} to {:.1f}", key, double(key + 1) / similarityBands);
    case Facet::Validity:
        return std::array{"Not checked", "Valid", "Invalid"}.at(key);
    case Facet::Verdict:
        return verdictTitle(CaseVerdict(key));
    case Facet::Seen:
        return std::array{"Not seen", "Seen singly", "Judged with a group"}.at(key);
    default:
        return groupName(data, facet, key);
    }
}

std::string describeFilter(const CampaignCases &data, const CaseFilter &filter)
{
    std::vector<std::string> parts;
    for (const auto &[facet, key] : filter) {
        const bool speaksForItself =
            facet == Facet::Confusion || facet == Facet::Similarity || facet >= Facet::Verdict;
        parts.push_back((speaksForItself ? "" : std::string(infoOf(facet).title) + ": ") +
                        groupTitle(data, facet, key));
    }
    return parts.empty() ? "All cases" : join(parts, "; ");
}

} // namespace latentlens
