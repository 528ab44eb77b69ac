#include "core/backends/torch/graph/Scores.h"

#include "core/backends/torch/text/Wording.h"

#include <algorithm>
#include <optional>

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

/// Follows an output back through the steps that turn logits into probabilities.
class Backtracker
{
public:
    explicit Backtracker(const Recording &recording)
        : m_recording(recording)
        , m_program(recording.program)
        , m_producers(m_program.producers())
    {
    }

    /// The tap is named after the function that it lies behind.
    std::optional<Tap> logitsBehind(Slot output) const
    {
        std::optional<Tap> found;
        // Some models apply softmax twice, or log_softmax after softmax.
        for (auto tap = peel(output);
             tap && classCountOf(m_recording, tap->slot) == classCountOf(m_recording, output);
             tap = peel(tap->slot)) {
            if (found && tap->name == "sigmoid")
                break;
            found = tap;
        }
        return found;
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

    bool comesFrom(Slot slot, std::initializer_list<std::string_view> kinds) const
    {
        const Step *step = source(slot);
        return step && step->is(kinds);
    }

    Tap inputOf(const Step &step, std::string function) const
    {
        return {std::move(function), step.inputs[0], int(&step - m_program.steps.data())};
    }

    std::optional<Tap> peel(Slot slot) const
    {
        const Step *step = source(slot);
        if (!step)
            return {};
        if (step->is({"softmax", "_softmax", "log_softmax", "_log_softmax"}) ||
            (step->is({"sub"}) && comesFrom(step->inputs[1], {"logsumexp"})))
            return inputOf(*step, "softmax");
        if (step->is({"sigmoid", "log_sigmoid"}))
            return inputOf(*step, "sigmoid");
        if (step->is({"div"}) && comesFrom(step->inputs[0], {"exp"}) && comesFrom(step->inputs[1], {"sum"})) {
            const Step *exponential = source(step->inputs[0]);
            const Step *shift = source(exponential->inputs[0]);
            const bool shifted = shift && shift->is({"sub"}) && comesFrom(shift->inputs[1], {"max", "amax"});
            return inputOf(shifted ? *shift : *exponential, "softmax");
        }
        // log(softmax(x) + epsilon), exp(log_softmax(x)), percentages and the like.
        const bool rescales = step->is({"add", "mul"}) && !m_program.values[step->inputs[1]].fromPixels;
        if (rescales || step->is({"log", "exp", "clamp", "clamp_min", "clip"}))
            return peel(step->inputs[0]);
        return {};
    }

    const Recording &m_recording;
    const Program &m_program;
    std::vector<int> m_producers;
};

struct Candidate
{
    std::string output;
    Tap logits;
    bool isProbability = false;
    Tap returned;
    int merit = 0;
};

std::vector<Candidate> candidatesOf(const Recording &recording)
{
    const Backtracker backtracker(recording);
    std::vector<Candidate> candidates;
    for (const Tap &output : recording.outputs) {
        if (classCountOf(recording, output.slot) > 0) {
            const auto behind = backtracker.logitsBehind(output.slot);
            candidates.push_back({output.name, behind.value_or(output), behind.has_value(), output});
        }
    }
    for (Candidate &one : candidates) {
        const auto named = [&](const char *word) { return one.output.find(word) != std::string::npos; };
        const Step *source = backtracker.source(one.logits.slot);
        // Features feed the classifier, while class scores feed nothing but their own probabilities.
        const bool isFeature = std::ranges::any_of(candidates, [&](const Candidate &other) {
            const Step *last = backtracker.source(other.logits.slot);
            return last && last->is({"linear", "addmm", "matmul"}) &&
                   backtracker.feeds(one.logits.slot, other.logits.slot);
        });
        one.merit = 16 * (named("logit") && !named("aux")) +
                    8 * (classCountOf(recording, one.logits.slot) > 1) + 4 * !isFeature +
                    2 * (one.isProbability && one.logits.name == "softmax") +
                    (source && source->is({"linear", "addmm"}));
    }
    return candidates;
}

Finding choiceAmong(const std::vector<Candidate> &candidates, const Candidate &chosen)
{
    std::vector<std::string> others;
    bool isClear = true;
    for (const Candidate &other : candidates) {
        if (&other != &chosen) {
            others.push_back(other.output);
            isClear = isClear && (other.merit < chosen.merit || other.logits.slot == chosen.logits.slot);
        }
    }
    return {isClear ? Finding::Severity::Note : Finding::Severity::Warning, "several-outputs",
            "Several of the model's outputs have one row an image. Output " + inQuotes(chosen.output) +
                " was taken as the class scores; --output chooses another (" + listed(others) + ")."};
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
    const auto chosen = output.empty() ? std::ranges::max_element(candidates, {}, &Candidate::merit)
                                       : std::ranges::find(candidates, output, &Candidate::output);
    if (chosen == candidates.end()) {
        std::vector<std::string> names(candidates.size());
        std::ranges::transform(candidates, names.begin(), &Candidate::output);
        throw Error(Error::Kind::Usage, file,
                    "The model has no output " + inQuotes(output) + " with one row of class scores an image.",
                    "Choose one of these: " + listed(names) + ".");
    }

    Scores scores{chosen->logits, classCountOf(recording, chosen->logits.slot), {}, chosen->returned};
    if (output.empty() && candidates.size() > 1)
        scores.findings.push_back(choiceAmong(candidates, *chosen));
    if (chosen->isProbability) {
        scores.findings.push_back({Finding::Severity::Note, "logits-behind-softmax",
                                   "The model ends in a " + chosen->logits.name +
                                       ", so the logits that feed it are read instead of its output."});
    }
    return scores;
}

} // namespace latentlens::libtorch
