#include "core/release/comparison/Comparison.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/data/readers/CasePack.h"
#include "core/extraction/InputSettings.h"

#include <fmt/format.h>

namespace latentlens {
namespace {

using enum Finding::Severity;

class Comparer
{
public:
    Comparer(const Release &before, const Release &after, bool isOrderStated, Progress &progress)
        : m_before(before.study)
        , m_after(after.study)
        , m_result{before, after}
        , m_isOrderStated(isOrderStated)
        , m_progress(progress)
        , m_settings(scoreSettings(storedScoreArguments(m_after)))
        , m_scoresBefore(scoreStudy(m_before, m_settings, progress))
        , m_scoresAfter(scoreStudy(m_after, m_settings, progress))
    {
    }

    Comparison compare()
    {
        noteSettings();
        matchClasses();
        for (int place = 1; place <= m_after.setCount(); ++place) {
            const int set = place % m_after.setCount();
            const auto found = std::ranges::find(m_before.sets, m_after.sets[set].name, &StudySet::name);
            if (found != m_before.sets.end())
                m_result.sets.push_back(compareSet(int(found - m_before.sets.begin()), set));
        }
        noteLoneSets(m_before, m_after, "earlier");
        noteLoneSets(m_after, m_before, "later");
        return std::move(m_result);
    }

private:
    void note(Finding::Severity severity, const char *code, std::string message)
    {
        m_result.differences.push_back({severity, code, std::move(message)});
    }

    void noteSettings()
    {
        const bool bothHaveModels = !m_before.model.empty() && !m_after.model.empty();
        if (bothHaveModels && m_before.modelHash == m_after.modelHash)
            note(Note, "same-model", "Both have the same model.");
        if (m_before.model.empty() != m_after.model.empty())
            note(Warning, "preprocessing-differs",
                 "Only one side has a model, so the other's layer and preprocessing are not known.");
        const auto spaceOf = [](const LoadedStudy &study) {
            return fmt::format("{} with {}", study.model.empty() ? "vectors" : study.layer,
                               counted(study.training().vectors.cols(), "dimension"));
        };
        if (spaceOf(m_before) != spaceOf(m_after))
            note(Warning, "layer-differs",
                 fmt::format("The latent space differs: {} before, and {} after. That alone changes LSCD and "
                             "its ratio.",
                             spaceOf(m_before), spaceOf(m_after)));
        if (bothHaveModels && m_before.preprocessing != m_after.preprocessing)
            note(Warning, "preprocessing-differs",
                 fmt::format("The preprocessing differs. Before: {}. After: {}.",
                             describePreprocessing(m_before.preprocessing),
                             describePreprocessing(m_after.preprocessing)));
        if (scoreSettings(storedScoreArguments(m_before)).centroids != m_settings.centroids)
            note(Note, "centroids-differ",
                 "They take their centroids differently. Both use the later rule here.");
    }

    void matchClasses()
    {
        std::map<std::string, int> places;
        m_classNames = m_after.classNames;
        for (int label = 0; label < m_after.classCount(); ++label)
            places.emplace(m_classNames[label], label);
        int shared = 0;
        for (const std::string &name : m_before.classNames) {
            const auto [entry, isNew] = places.emplace(name, int(m_classNames.size()));
            if (isNew)
                m_classNames.push_back(name);
            shared += !isNew;
            m_placeOfEarlierClass.push_back(entry->second);
        }
        if (shared == 0)
            throw Error(
                Error::Kind::Usage, m_result.after.project->folder(),
                fmt::format(R"(It has no class name in common with "{}": "{}" against "{}", and so on.)",
                            m_result.before.name, m_after.classNames.front(), m_before.classNames.front()),
                "Analyse both with the same --classes.");
        if (const std::int64_t lone = std::ssize(m_classNames) - shared; lone > 0)
            note(Warning, "classes-differ",
                 fmt::format("{} on one side only.", counted(lone, "class is", "classes are")));
    }

    void noteLoneSets(const Study &study, const Study &other, const char *side)
    {
        for (const StudySet &set : study.sets) {
            if (!std::ranges::contains(other.sets, set.name, &StudySet::name))
                note(set.format == campaignFormat ? Note : Warning, "set-missing",
                     fmt::format("Only the {} side has the set \"{}\", so it is left out.", side, set.name));
        }
    }

    ComparedSet compareSet(int setBefore, int setAfter)
    {
        m_progress.step("Pairing samples", std::ssize(m_result.sets), m_after.setCount());
        const SetDispersion &before = m_scoresBefore.sets[setBefore].dispersion;
        const SetDispersion &after = m_scoresAfter.sets[setAfter].dispersion;
        ComparedSet set{setBefore, setAfter, {m_after.sets[setAfter].name, before.overall, after.overall}};
        for (const std::string &name : m_classNames)
            set.perClass.push_back({name});
        for (int label = 0; label < m_before.classCount(); ++label)
            set.perClass[m_placeOfEarlierClass[label]].before = before.perClass[label];
        for (int label = 0; label < m_after.classCount(); ++label)
            set.perClass[label].after = after.perClass[label];
        pairSamples(set);
        return set;
    }

    int placeOf(int earlierClass) const
    {
        return earlierClass == noClass ? noClass : m_placeOfEarlierClass[earlierClass];
    }

    void pairSamples(ComparedSet &set)
    {
        const SampleTable &before = *m_before.tables[set.setBefore];
        const SampleTable &after = *m_after.tables[set.setAfter];
        const std::string &name = set.overall.name;
        std::vector<int> earlierLabels = before.labels;
        for (int &label : earlierLabels)
            label = placeOf(label);
        const auto [basis, pairs] = pairRows(before, earlierLabels, after, m_isOrderStated);
        std::int64_t changed = 0;
        for (const RowPair rows : pairs) {
            // A label that was corrected on one side still pairs, and both models are judged by the later
            // one.
            if ((earlierLabels[rows.before] == after.labels[rows.after] ||
                 placeOf(before.sourceLabel(rows.before)) == after.sourceLabel(rows.after)) &&
                (before.pixelHashes.empty() || after.pixelHashes.empty() ||
                 before.pixelHashes[rows.before] == after.pixelHashes[rows.after]))
                count(set, before, after, rows);
            else
                ++changed;
        }
        const bool hasPairs = basis == Pairing::Basis::Names || basis == Pairing::Basis::Order;
        const std::int64_t shared = std::ssize(pairs);
        if (hasPairs && (changed > 0 || shared < std::max(before.size(), after.size())))
            note(Warning, "data-differs",
                 fmt::format("The data of \"{}\" differs: {} removed, {} added, and {} with another image or "
                             "label. Those are not paired.",
                             name, grouped(before.size() - shared), grouped(after.size() - shared),
                             grouped(changed)));
        if (before.predictions.empty() || after.predictions.empty())
            note(Warning, "no-predictions",
                 fmt::format("One side has no predictions for \"{}\", so nothing is paired.", name));
        else
            noteOrder(basis, name);
    }

    void noteOrder(Pairing::Basis basis, const std::string &name)
    {
        if (basis == Pairing::Basis::Order)
            note(Note, "paired-by-order",
                 fmt::format("\"{}\" holds vectors without ids, which are paired by their order.", name));
        if (basis == Pairing::Basis::Contradicted)
            note(Warning, "order-differs",
                 fmt::format(
                     "The labels of \"{}\" come in another order, so nothing is paired. Save both sides "
                     "with a column id or an array ids, and analyse them again.",
                     name));
        if (basis == Pairing::Basis::Unproven)
            m_result.differences.push_back(
                {Warning,
                 "order-unproven",
                 fmt::format(
                     "Nothing shows that \"{}\" has its samples in the same order on both sides, so none is "
                     "paired. Say that it does, or save both with a column id or an array ids, and analyse "
                     "them again.",
                     name),
                 {{"same-order", "true"}}});
    }

    void count(ComparedSet &set, const SampleTable &before, const SampleTable &after, RowPair rows) const
    {
        const int label = after.labels[rows.after];
        if (label == noClass || before.prediction(rows.before) == noClass ||
            after.prediction(rows.after) == noClass)
            return;
        const bool wasWrong = placeOf(before.prediction(rows.before)) != label;
        const bool isWrong = after.isMisclassified(rows.after);
        for (ComparedFigures *figures : {&set.overall, &set.perClass[label]}) {
            ++figures->paired;
            figures->broken += isWrong && !wasWrong;
            figures->fixed += wasWrong && !isWrong;
        }
        set.pairs.push_back(rows);
        if (wasWrong != isWrong)
            (isWrong ? set.broken : set.fixed).push_back(rows);
    }

    const LoadedStudy &m_before;
    const LoadedStudy &m_after;
    Comparison m_result;
    bool m_isOrderStated;
    Progress &m_progress;
    ScoreSettings m_settings;
    StudyScores m_scoresBefore;
    StudyScores m_scoresAfter;
    std::vector<std::string> m_classNames; ///< The later side's, and then those that only the earlier has.
    std::vector<int> m_placeOfEarlierClass;
};

} // namespace

Comparison compareReleases(const Release &before, const Release &after, bool isOrderStated,
                           Progress &progress)
{
    return Comparer(before, after, isOrderStated, progress).compare();
}

} // namespace latentlens
