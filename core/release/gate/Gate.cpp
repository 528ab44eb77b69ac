#include "core/release/gate/Gate.h"

#include "core/analyses/CommonFlags.h"
#include "core/base/Text.h"
#include "core/data/OpenDataset.h"
#include "core/diagnosis/Detector.h"
#include "core/model/OpenModel.h"
#include "core/release/comparison/Comparison.h"
#include "core/release/gate/ReviewedCases.h"
#include "core/release/gate/Spelling.h"
#include "core/robustness/Conditioning.h"
#include "core/study/StudyColumns.h"
#include "core/study/StudyDiagnosis.h"

#include <fmt/format.h>

#include <set>

namespace latentlens {
namespace {

using enum Rule::Scope;

std::string someOf(std::span<const std::string> samples)
{
    constexpr std::size_t most = 5;
    return samples.empty() ? ""
                           : fmt::format("{} {}.", samples.size() > most ? "Among them:" : "They are:",
                                         join(samples.first(std::min(most, samples.size())), ", "));
}

class Gate
{
public:
    Gate(const Release &release, const Release *baseline, const Arguments &machine, Context &context)
        : m_release(release)
        , m_study(release.study)
        , m_baseline(baseline)
        , m_machine(machine)
        , m_context(context)
        , m_scores(scoreStudy(m_study, scoreSettings(storedScoreArguments(m_study)), context))
    {
        for (const StudySet &set : m_study.sets)
            m_setNames.push_back(set.name);
    }

    /// The label is the output that a rule for one class is about, if the project has it.
    RuleOutcome apply(const Rule &rule, int label = noClass)
    {
        if (rule.scope == CornerCases)
            return ofCornerCases(rule);
        if (!hasSet(rule.set))
            return {rule, undefined, "The project has no such set. " + suggestName(rule.set, m_setNames)};
        if (rule.scope == OneClass && label == noClass)
            return {rule, undefined,
                    "The project has no such class. " + suggestName(rule.className, m_study.classNames)};
        const int set = m_study.setIndex(rule.set);
        if (rule.scope == UnderCondition)
            return ofCondition(rule, set);
        if (rule.kind.gauge == Gauge::Problems)
            return ofProblems(rule, set, label);
        if (rule.kind.gauge == Gauge::Skipped)
            return ofSkipped(rule, set);
        if (rule.kind.gauge == Gauge::Broken)
            return ofBroken(rule, set, label);
        const SetDispersion &dispersion = m_scores.sets[set].dispersion;
        return ofFigures(rule, label == noClass ? dispersion.overall : dispersion.perClass[label]);
    }

    /// One outcome for each value that the rule is about, and that the set has.
    std::vector<RuleOutcome> applyToColumn(const Rule &rule,
                                           const std::function<bool(const std::string &)> &covers)
    {
        const int set = m_study.setIndex(rule.set);
        const std::vector columns = studyColumns(m_study, m_scores);
        const SampleColumn *column = findColumn(columns, rule.column);
        if (!column)
            return {{rule, undefined,
                     "The project has no such column. " + suggestName(rule.column, metadataNames(m_study))}};
        const StudyGroups grouped = groupStudy(m_study, m_scores, *column);
        std::vector<RuleOutcome> outcomes;
        for (std::size_t group = 0; const GroupFigures &figures : grouped.sets[set]) {
            Rule ofValue = rule;
            ofValue.scope = OneValue;
            ofValue.value = grouped.groups.values[group++];
            // Blanks alone are no sign that the set has the column.
            const bool isEmpty = figures.count == 0 ||
                                 (ofValue.value == gapGroup && figures.count == m_study.tables[set]->size());
            if (covers(ofValue.value) && !(isEmpty && rule.scope == EachValue &&
                                           (rule.kind.gauge != Gauge::Count || ofValue.value == gapGroup)))
                outcomes.push_back(ofFigures(
                    ofValue,
                    {.count = figures.count, .accuracy = figures.accuracy, .overlap = figures.overlap}));
        }
        if (outcomes.empty() && rule.scope == OneValue)
            return {{rule, undefined,
                     "The column has no such value. " + suggestName(rule.value, grouped.groups.values)}};
        if (outcomes.empty() && !findColumn(m_study.tables[set]->columns, rule.column))
            return {{rule, undefined, "This set has no such column."}};
        return outcomes;
    }

    bool hasSet(const std::string &name) const { return std::ranges::contains(m_setNames, name); }

private:
    static RuleOutcome ofFigures(const Rule &rule, const Dispersion &figures)
    {
        if (rule.kind.gauge == Gauge::Count)
            return {rule, double(figures.count)};
        const Gauge gauge = rule.kind.gauge;
        const double value = gauge == Gauge::Accuracy    ? figures.accuracy
                             : gauge == Gauge::Precision ? figures.precision
                             : gauge == Gauge::Overlap   ? figures.overlap
                                                         : figures.ratio;
        return {rule, value,
                !std::isnan(value)          ? ""
                : gauge == Gauge::Precision ? "No labelled sample is taken for it."
                : figures.count == 0        ? "It has no samples."
                : gauge == Gauge::Accuracy
                    ? "It has no predictions or no labels."
                    : "It has no labels, or its training samples are missing or all equal."};
    }

    /// Each of these is missing from the accuracy, and may be one that the model gets wrong.
    RuleOutcome ofSkipped(const Rule &rule, int set) const
    {
        const SampleTable &table = *m_study.tables[set];
        const bool hasLabels = std::ranges::count(table.uncorrectedLabels(), noClass) < table.size();
        std::vector<std::string> samples;
        samples.reserve(table.skipped.size());
        for (const SkippedSample &sample : table.skipped)
            samples.push_back(sample.path);
        for (int row = 0; row < table.size(); ++row) {
            if (!table.predictions.empty() && table.predictions[row] == noClass)
                samples.push_back(table.keys[row] + " (no prediction)");
            else if (hasLabels && table.labels[row] == noClass)
                samples.push_back(table.keys[row] + " (no label)");
        }
        return {rule, double(samples.size()), someOf(samples)};
    }

    RuleOutcome ofProblems(const Rule &rule, int set, int label)
    {
        const std::string kind = detectors()[rule.kind.detector].code;
        if (!m_diagnoses.contains({set, kind}))
            m_diagnoses[{set, kind}] =
                diagnoseStudy(m_study, m_scores, *m_release.project,
                              parseDevice(m_machine[flags::common::device]), m_context, {{set}, {kind}});
        const Diagnosis &diagnosis = m_diagnoses.at({set, kind});
        if (const auto &obstacles = diagnosis.sets.at(set).obstacles; obstacles.contains(kind))
            return {rule, undefined, obstacles.at(kind)};
        return ofRows(rule, set, label, diagnosis.rowsOf(set, kind));
    }

    RuleOutcome ofRows(const Rule &rule, int set, int label, std::span<const int> rows) const
    {
        const SampleTable &table = *m_study.tables[set];
        if (label != noClass && m_scores.sets[set].dispersion.perClass[label].count == 0)
            return {rule, undefined, "It has no samples."};
        std::vector<std::string> keys;
        for (const int row : rows) {
            if (label == noClass || table.labels[row] == label)
                keys.push_back(table.keys[row]);
        }
        return {rule, double(keys.size()), someOf(keys)};
    }

    RuleOutcome ofCondition(const Rule &rule, int set)
    {
        if (const std::string obstacle = robustnessObstacle(m_study, set); !obstacle.empty())
            return {rule, undefined, obstacle};
        if (!std::filesystem::exists(m_study.model) ||
            !std::filesystem::exists(storageOfSet(m_study.sets[set].path))) {
            if (!storedConditions(*m_release.project, m_study, set).contains(rule.condition))
                return {
                    rule, undefined,
                    "The project lacks this condition. Run robustness where the model and the images are."};
        }
        const ConditionAnswers answers =
            answersUnder(std::span(&rule.condition, 1), m_study, set, *m_release.project,
                         parseDevice(m_machine[flags::common::device]), m_context);
        const ConditionTally tally =
            tallyCondition(*m_study.tables[set], answers.at(rule.condition), m_study.classCount()).front();
        return {rule, rule.kind.gauge == Gauge::Loss ? tally.loss() : tally.accuracy(),
                fmt::format("It breaks {} of {}.", grouped(std::ssize(tally.broken)),
                            counted(tally.count, "sample"))};
    }

    RuleOutcome ofBroken(const Rule &rule, int set, int label)
    {
        if (!m_baseline)
            return {rule, undefined, "Give the last release's project or model with --baseline."};
        if (!m_comparison)
            m_comparison.emplace(compareReleases(*m_baseline, m_release, false, m_context));
        const auto compared = std::ranges::find(m_comparison->sets, set, &ComparedSet::setAfter);
        if (compared == m_comparison->sets.end())
            return {rule, undefined, "The baseline has no such set."};
        // A sample without a partner may be broken unseen.
        const ComparedFigures &figures = label == noClass ? compared->overall : compared->perClass[label];
        if (figures.paired == 0 || 2 * figures.paired < figures.before.judged)
            return {rule, undefined,
                    fmt::format("Only {} of the baseline's {} can be paired. compare says why.",
                                grouped(figures.paired), counted(figures.before.judged, "sample"))};
        std::vector<int> rows(compared->broken.size());
        std::ranges::transform(compared->broken, rows.begin(), &RowPair::after);
        RuleOutcome outcome = ofRows(rule, set, label, rows);
        outcome.detail = trimmed(fmt::format("Of {}; {} fixed. {}", counted(figures.paired, "paired sample"),
                                             grouped(figures.fixed), outcome.detail));
        return outcome;
    }

    RuleOutcome ofCornerCases(const Rule &rule)
    {
        const bool countsRegressions = rule.kind.gauge == Gauge::Regressions;
        if (countsRegressions && !m_baseline)
            return {rule, undefined, "Give the last release's project or model with --baseline."};
        if (!m_cases)
            m_cases = runReviewedCases(m_release, m_baseline, m_machine, m_context);
        if (m_cases->count == 0)
            return {rule, undefined, "No corner case is reviewed as a real failure."};
        const std::string all = counted(m_cases->count, "reviewed case");
        if (!countsRegressions)
            return {rule, double(m_cases->failing) / double(m_cases->count),
                    fmt::format("{} of {}.", grouped(m_cases->failing), all)};
        // So it is with the baseline's own finds, and the rule would then pass any model.
        if (m_cases->rightInBaseline == 0)
            return {rule, undefined,
                    fmt::format("The baseline gets none of the {} right, so none can regress. Use "
                                "max-failing until a release has fixed some.",
                                all)};
        return {rule, double(m_cases->regressions.size()),
                std::string(trimmed(fmt::format("The baseline gets {} of {} right. {}",
                                                grouped(m_cases->rightInBaseline), all,
                                                someOf(m_cases->regressions))))};
    }

    const Release &m_release;
    const LoadedStudy &m_study;
    const Release *m_baseline;
    const Arguments &m_machine;
    Context &m_context;
    StudyScores m_scores;
    std::vector<std::string> m_setNames;
    std::map<std::pair<int, std::string>, Diagnosis> m_diagnoses;
    std::optional<Comparison> m_comparison;
    std::optional<ReviewedCases> m_cases;
};

} // namespace

RuleOutcome::Status RuleOutcome::status() const
{
    if (std::isnan(value))
        return Status::Undefined;
    return (rule.kind.isMinimum ? value >= rule.limit : value <= rule.limit) ? Status::Passed
                                                                             : Status::Failed;
}

std::vector<RuleOutcome> applyRules(std::span<const Rule> rules, const Release &release,
                                    const Release *baseline, const Arguments &machine, Context &context)
{
    std::set<std::array<std::string, 3>> ownLimits;
    for (const Rule &rule : rules) {
        if (rule.scope == OneClass)
            ownLimits.insert({rule.set, rule.className, rule.kind.key});
    }
    Gate gate(release, baseline, machine, context);
    std::vector<RuleOutcome> outcomes;
    const std::vector<std::string> &names = release.study.classNames;
    for (const Rule &rule : rules) {
        context.checkpoint();
        if ((rule.scope == EachValue || rule.scope == OneValue) && gate.hasSet(rule.set)) {
            outcomes.append_range(gate.applyToColumn(rule, [&](const std::string &value) {
                const auto isItsOwn = [&](const Rule &other) {
                    return other.scope == OneValue && other.set == rule.set && other.column == rule.column &&
                           other.value == value && other.kind.key == rule.kind.key;
                };
                return rule.scope == OneValue ? value == rule.value : std::ranges::none_of(rules, isItsOwn);
            }));
            continue;
        }
        const bool isForClasses = rule.scope == EachClass ||
                                  (rule.scope == OneClass && std::ranges::contains(names, rule.className));
        if (!isForClasses || !gate.hasSet(rule.set)) {
            outcomes.push_back(gate.apply(rule));
            continue;
        }
        for (int output = 0; output < std::ssize(names); ++output) {
            if (rule.scope == OneClass ? names[output] != rule.className
                                       : ownLimits.contains({rule.set, names[output], rule.kind.key}))
                continue;
            const Rule ofClass{OneClass, rule.set, names[output], rule.kind, rule.limit, rule.line};
            outcomes.emplace_back(gate.apply(ofClass, output)).output = output;
        }
    }
    for (const StudySet &set : release.study.sets) {
        const auto limitsIt = [&](const Rule &rule) {
            return rule.set == set.name && rule.kind.gauge == Gauge::Skipped;
        };
        RuleOutcome unwritten = gate.apply({Set, set.name, {}, ruleKind(Gauge::Skipped)});
        if (unwritten.value > 0 && std::ranges::none_of(rules, limitsIt)) {
            unwritten.detail +=
                fmt::format(" To allow them, set max-skipped below [sets.{}].", ruleKey(set.name));
            outcomes.push_back(std::move(unwritten));
        }
    }
    return outcomes;
}

} // namespace latentlens
