#include "core/backends/torch/graph/Scores.h"

#include "core/backends/torch/graph/ScoreSteps.h"
#include "core/backends/torch/text/Wording.h"

#include <algorithm>
#include <set>

namespace latentlens::libtorch {
namespace {

/// 0 unless the value has one row of scores an image. Axes of length 1 do not count.
int classCountOf(const Recording &recording, Slot slot)
{
    const Value &value = recording.program.values[slot];
    if (!value.isRealTensor || !value.fromPixels || value.shape.empty() || value.shape[0] != recording.batch)
        return 0;
    std::int64_t count = 1;
    for (std::size_t axis = 1; axis < value.shape.size(); ++axis) {
        if (value.shape[axis] != 1 && count != 1)
            return 0;
        count *= value.shape[axis];
    }
    return int(count);
}

bool isDense(const Step *step)
{
    return step && step->is({"linear", "addmm", "matmul"});
}

/// Tells where outputs come from.
class Backtracker
{
public:
    explicit Backtracker(const Recording &recording)
        : m_recording(recording)
        , m_program(recording.program)
        , m_producers(m_program.producers())
    {
    }

    FoundLogits<Slot> logitsBehind(Slot output) const
    {
        const int width = classCountOf(m_recording, output);
        // One logit of a softmax says nothing without the others.
        const auto fits = [&](Slot logits, bool isSelected) {
            const int own = classCountOf(m_recording, logits);
            return isSelected ? own > 1 && width > 1 : own == width;
        };
        return LogitFinder<Slot>([&](Slot slot) { return scoreStepOf(m_program, m_producers, slot); })
            .find(output, fits);
    }

    /// Before their softmax or sigmoid, which may overwrite them.
    Tap tapOf(const FoundLogits<Slot> &found, const Tap &output) const
    {
        return found.firstUse ? Tap{output.name, found.value, m_producers[*found.firstUse], found.selection}
                              : output;
    }

    /// What the last layers with weights give, on every way to this value.
    std::set<Slot> headsOf(Slot slot) const
    {
        std::set<Slot> heads;
        std::set<Slot> seen;
        for (std::vector<Slot> pending{slot}; !pending.empty();) {
            const Slot next = pending.back();
            pending.pop_back();
            if (!seen.insert(next).second)
                continue;
            const ScoreStep<Slot> step = scoreStepOf(m_program, m_producers, next);
            if (step.hasWeights && step.role == StepRole::Other)
                heads.insert(next);
            else
                pending.insert(pending.end(), step.operands.begin(), step.operands.end());
        }
        return heads;
    }

    /// The step that computes the value, whatever rearranges it afterwards.
    const Step *source(Slot slot) const
    {
        const Step *step = producer(slot);
        return step && step->isRearrangement() ? source(step->inputs[0]) : step;
    }

    bool feeds(Slot from, Slot to) const
    {
        std::vector<bool> reached(m_program.values.size());
        reached[from] = true;
        for (const Step &step : m_program.steps) {
            if (!step.isMeasurement() &&
                std::ranges::any_of(step.inputs, [&](Slot s) { return reached[s]; })) {
                for (const Slot slot : step.outputs)
                    reached[slot] = true;
            }
        }
        return from != to && reached[to];
    }

private:
    const Step *producer(Slot slot) const
    {
        return m_producers[slot] < 0 ? nullptr : &m_program.steps[m_producers[slot]];
    }

    const Recording &m_recording;
    const Program &m_program;
    std::vector<int> m_producers;
};

struct Candidate
{
    std::string output;
    FoundLogits<Slot> found;
    Tap logits;
    Tap returned;
    const Step *source = nullptr; ///< Of the logits.
    std::set<Slot> heads;
    int merit = 0;

    bool hasSameLogits(const Candidate &other) const
    {
        return source == other.source && logits.replayed == other.logits.replayed &&
               (logits.slot == other.logits.slot || (source && source->outputs.size() == 1));
    }
};

/// Whether it holds the features that the other's classifier reads, or a digest of the other's scores.
bool isByProduct(const Candidate &one, const Candidate &other, const Backtracker &backtracker)
{
    const auto feedsOther = [&](Slot slot) { return backtracker.feeds(slot, other.logits.slot); };
    if (one.heads == other.heads && !one.heads.empty())
        return other.found.hasLogits &&
               (!one.found.hasLogits || (other.logits.replayed.empty() && !one.logits.replayed.empty()));
    return isDense(other.source) && (feedsOther(one.logits.slot) ||
                                     (!one.heads.empty() && std::ranges::all_of(one.heads, feedsOther)));
}

std::vector<Candidate> candidatesOf(const Recording &recording)
{
    const Backtracker backtracker(recording);
    std::vector<Candidate> candidates;
    for (const Tap &output : recording.outputs) {
        if (classCountOf(recording, output.slot) > 0) {
            const FoundLogits<Slot> found = backtracker.logitsBehind(output.slot);
            candidates.push_back({output.name, found, backtracker.tapOf(found, output), output,
                                  backtracker.source(found.value), backtracker.headsOf(found.value)});
        }
    }
    for (Candidate &one : candidates) {
        const auto named = [&](const char *word) { return one.output.find(word) != std::string::npos; };
        const bool isSecondary = std::ranges::any_of(
            candidates, [&](const Candidate &other) { return isByProduct(one, other, backtracker); });
        one.merit = 4 * (named("logit") && !named("aux")) +
                    2 * (classCountOf(recording, one.returned.slot) > 1) + !isSecondary;
    }
    return candidates;
}

std::string namesOf(const std::vector<Candidate> &candidates)
{
    std::vector<std::string> names(candidates.size());
    std::ranges::transform(candidates, names.begin(), &Candidate::output);
    return listed(names);
}

Candidate likeliestOf(std::vector<Candidate> candidates, const std::filesystem::path &file)
{
    Candidate best = *std::ranges::max_element(candidates, {}, &Candidate::merit);
    std::erase_if(candidates, [&](const Candidate &other) { return other.merit < best.merit; });
    if (!std::ranges::all_of(candidates, [&](const Candidate &other) { return other.hasSameLogits(best); }))
        throw Error(Error::Kind::Model, file,
                    "Several outputs could hold the class scores: " + namesOf(candidates) + ".",
                    "Choose one with --output NAME.");
    return best;
}

Candidate namedAmong(const std::vector<Candidate> &candidates, const std::string &output,
                     const std::filesystem::path &file)
{
    const auto named = std::ranges::find(candidates, output, &Candidate::output);
    if (named == candidates.end())
        throw Error(Error::Kind::Usage, file,
                    "The model has no output " + inQuotes(output) + " with one row of class scores an image.",
                    "Choose one of these: " + namesOf(candidates) + ".");
    return *named;
}

} // namespace

bool hasScores(const Recording &recording)
{
    return std::ranges::any_of(recording.outputs,
                               [&](const Tap &output) { return classCountOf(recording, output.slot) > 0; });
}

Scores findScores(const Recording &recording, const std::string &output, const std::filesystem::path &file)
{
    const std::vector<Candidate> candidates = candidatesOf(recording);
    const Candidate chosen =
        output.empty() ? likeliestOf(candidates, file) : namedAmong(candidates, output, file);
    Scores scores{.logits = chosen.logits,
                  .classCount = classCountOf(recording, chosen.returned.slot),
                  .returned = chosen.returned,
                  .hasLogits = chosen.found.hasLogits,
                  .variant = chosen.found.variant()};
    if (output.empty() && candidates.size() > 1) {
        const bool isPlain =
            chosen.found.firstUse || (chosen.source && chosen.source->is({"linear", "addmm"}));
        if (scores.variant.empty() && !isPlain && chosen.output != candidates.front().output)
            scores.variant = "output " + chosen.output;
        scores.findings.push_back({Finding::Severity::Note, "several-outputs",
                                   "Of the outputs " + namesOf(candidates) + ", " + inQuotes(chosen.output) +
                                       " is taken for the class scores."});
    }
    if (chosen.found.firstUse) {
        scores.findings.push_back({Finding::Severity::Note, "logits-behind-softmax",
                                   std::string("The model ends in a ") +
                                       (chosen.found.isSigmoid ? "sigmoid" : "softmax") +
                                       ", so the logits that feed it are read instead of its output."});
    }
    return scores;
}

} // namespace latentlens::libtorch
