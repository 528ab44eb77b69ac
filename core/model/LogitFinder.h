#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

// Header-only, since both back ends use it and the LibTorch one links nothing of ours.
namespace latentlens {

/// What an operator does to class scores.
enum class StepRole {
    Other,
    Input,   ///< The images themselves.
    Softmax, ///< Or its logarithm, as with Sigmoid.
    Sigmoid,
    Exp,
    Log,
    Clip,
    LogSumExp,
    Sum,
    Max,
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Reciprocal,
    Converts, ///< To another type.
    Reshapes,
    Selects, ///< Takes some of the scores, or changes their order.
};

/// The operator that makes a value. The back end chooses how values are named.
template <typename Value>
struct ScoreStep
{
    StepRole role = StepRole::Other;
    std::vector<Value> operands; ///< Those that depend on the pixels.
    bool startsWithConstant = false;
    bool hasWeights = false; ///< A constant operand holds more than one real number.
    /// If reading logits through this step is a variant, as in RunnerInfo.
    bool isVariant = false;
};

template <typename Value>
struct FoundLogits
{
    Value value; ///< The output itself, unless it has a softmax or sigmoid with logits before it.
    /// What the first step of that softmax or sigmoid makes of the logits.
    std::optional<Value> firstUse;
    /// Values whose steps, in this order, must be repeated on the logits to match the output's columns.
    std::vector<Value> selection;
    bool isSigmoid = false;
    bool hasLogits = true;
    bool isVariant = false;
    /// A softmax that is written out has further steps among its parts.
    bool isRoundabout = false;

    /// For RunnerInfo.
    std::string variant() const
    {
        return !selection.empty() ? "logits before a sliced softmax"
               : isVariant        ? "logits before an uncommon softmax"
                                  : "";
    }
};

/// Follows an output back through the steps that turn logits into probabilities.
template <typename Value>
class LogitFinder
{
public:
    using Step = ScoreStep<Value>;
    using Found = FoundLogits<Value>;
    /// Whether these logits, all or a selection of them, can stand for the output's classes.
    using Fit = std::function<bool(const Value &logits, bool isSelected)>;

    explicit LogitFinder(std::function<Step(const Value &)> stepOf)
        : m_stepOf(std::move(stepOf))
    {
    }

    Found find(const Value &output, const Fit &fits) const
    {
        Found found{output};
        std::vector<Value> moves;
        bool selects = false;
        bool isVariant = false;
        // The walk goes on past a softmax, since some models apply it twice.
        for (Value value = output;;) {
            const Step step = m_stepOf(value);
            isVariant = isVariant || step.isVariant;
            if (std::optional<Found> next = squashedIn(value, step)) {
                // A sigmoid that feeds a softmax is the last layer's activation.
                if ((next->isSigmoid && found.firstUse) || !fits(next->value, selects))
                    break;
                found = std::move(*next);
                found.isVariant = isVariant = isVariant || found.isVariant;
                if (selects)
                    found.selection.assign(moves.rbegin(), moves.rend());
                value = found.value;
                continue;
            }
            if (isRenormalisation(step))
                isVariant = true;
            else if (!keepsOrder(step))
                break;
            selects = selects || step.role == Selects;
            if (step.role == Selects || step.role == Reshapes)
                moves.push_back(value);
            value = step.operands.front();
        }
        if (isMadeOfProbabilities(found.value, !found.firstUse))
            return {.value = output, .hasLogits = false};
        return found;
    }

private:
    using enum StepRole;

    struct Match
    {
        Value value;
        Step step;
        bool isDirect;

        const Value &operand() const { return step.operands.front(); }
    };

    static bool isUnary(const Step &step) { return step.operands.size() == 1; }

    static bool isArithmetic(const Step &step)
    {
        return step.role == Add || step.role == Subtract || step.role == Multiply || step.role == Divide;
    }

    /// As in log(p + 1e-9) or 100 p. A weight for each class could change the prediction.
    static bool keepsOrder(const Step &step)
    {
        if (!isUnary(step))
            return false;
        if (isArithmetic(step))
            return !step.hasWeights &&
                   (step.role == Add || step.role == Multiply || !step.startsWithConstant);
        return step.role == Exp || step.role == Log || step.role == Clip || step.role == Converts ||
               step.role == Reshapes || step.role == Selects;
    }

    /// The step of that role which makes the value, whatever reshapes it or adds an epsilon afterwards.
    std::optional<Match> madeBy(Value value, StepRole role) const
    {
        for (bool isDirect = true;; isDirect = false) {
            Step step = m_stepOf(value);
            if (step.role == role && !step.operands.empty())
                return Match{value, std::move(step), isDirect};
            const bool addsEpsilon = step.role == Add && role == Sum;
            if (!keepsOrder(step) || (step.role != Converts && step.role != Reshapes && !addsEpsilon))
                return {};
            value = step.operands.front();
        }
    }

    /// The sum in a / sum, or in a * (1 / sum).
    std::optional<Match> divisorOf(const Step &step) const
    {
        if (step.operands.size() != 2)
            return {};
        if (step.role == Divide)
            return madeBy(step.operands[1], Sum);
        const auto inverse = step.role == Multiply ? madeBy(step.operands[1], Reciprocal) : std::nullopt;
        return inverse ? madeBy(inverse->operand(), Sum) : std::nullopt;
    }

    bool isRenormalisation(const Step &step) const
    {
        const auto sum = divisorOf(step);
        return sum && sum->operand() == step.operands.front();
    }

    /// Takes x for x - max(x), which is computed only to keep the powers small.
    Found unshifted(Found found, bool shiftIsVariant) const
    {
        const auto shift = madeBy(found.value, Subtract);
        const auto largest =
            shift && shift->step.operands.size() == 2 ? madeBy(shift->step.operands[1], Max) : std::nullopt;
        if (largest) {
            found.value = shift->operand();
            found.firstUse = shift->value;
            found.isVariant = found.isVariant || shiftIsVariant;
            found.isRoundabout = found.isRoundabout || !shift->isDirect || !largest->isDirect;
        }
        return found;
    }

    std::optional<Found> softmaxByHand(const Step &step) const
    {
        const auto sum = divisorOf(step);
        const auto powers = sum ? madeBy(step.operands[0], Exp) : std::nullopt;
        if (!powers || !madeBy(sum->operand(), Exp))
            return {};
        return unshifted({.value = powers->operand(),
                          .firstUse = powers->value,
                          .isVariant = step.role == Multiply || m_stepOf(step.operands[1]).role == Add,
                          .isRoundabout = !sum->isDirect || sum->operand() != step.operands[0]},
                         false);
    }

    std::optional<Found> logSoftmaxByHand(const Value &value, const Step &step) const
    {
        if (step.role != Subtract || step.operands.size() != 2)
            return {};
        Found found{.value = step.operands[0], .firstUse = value};
        if (const auto whole = madeBy(step.operands[1], LogSumExp)) {
            found.isRoundabout = !whole->isDirect;
            return unshifted(found, true);
        }
        const auto logarithm = madeBy(step.operands[1], Log);
        const auto sum = logarithm ? madeBy(logarithm->operand(), Sum) : std::nullopt;
        if (!sum || !madeBy(sum->operand(), Exp))
            return {};
        found.isVariant = true;
        return unshifted(found, true);
    }

    /// 1 / (1 + exp(-x)), or exp(x) / (1 + exp(x)).
    std::optional<Found> sigmoidByHand(const Step &step) const
    {
        if ((step.role != Reciprocal && step.role != Divide) || step.operands.empty())
            return {};
        const auto sum = madeBy(step.operands.back(), Add);
        if (!sum || !isUnary(sum->step) || !madeBy(sum->operand(), Exp))
            return {};
        const auto first = isUnary(step) ? madeBy(madeBy(sum->operand(), Exp)->operand(), Negate)
                                         : madeBy(step.operands.front(), Exp);
        if (!first || (isUnary(step) && step.role == Divide && !step.startsWithConstant))
            return {};
        return Found{
            .value = first->operand(), .firstUse = first->value, .isSigmoid = true, .isVariant = true};
    }

    /// What goes into the softmax or sigmoid that this step is, or ends.
    std::optional<Found> squashedIn(const Value &value, const Step &step) const
    {
        if (step.role == Sigmoid && isUnary(step))
            return Found{.value = step.operands[0], .firstUse = value, .isSigmoid = true};
        if (step.role == Softmax && isUnary(step))
            return unshifted({.value = step.operands[0], .firstUse = value}, true);
        if (auto found = softmaxByHand(step))
            return found;
        if (auto found = logSoftmaxByHand(value, step))
            return found;
        return sigmoidByHand(step);
    }

    /// Whether every way back meets a softmax or sigmoid before it meets a layer, as in an ensemble's mean.
    /// Attention and gates do not count, since what they weigh is no probability.
    bool isMadeOfProbabilities(const Value &start, bool sigmoidCounts) const
    {
        struct Way
        {
            Value value;
            bool sigmoidCounts;
            bool isReduced;

            auto operator<=>(const Way &) const = default;
        };
        std::vector<Way> pending{{start, sigmoidCounts, false}};
        std::set<Way> seen;
        bool meetsOne = false;
        while (!pending.empty()) {
            Way way = std::move(pending.back());
            pending.pop_back();
            if (!seen.insert(way).second)
                continue;
            const Step step = m_stepOf(way.value);
            if (const auto squashed = squashedIn(way.value, step)) {
                if (squashed->isSigmoid && !way.sigmoidCounts)
                    return false;
                meetsOne = true;
                continue;
            }
            if (step.role == Input || (step.role == Other && step.hasWeights))
                return false;
            // A sum of weighted sigmoids is a dense layer that is written out.
            way.sigmoidCounts = way.sigmoidCounts && !(way.isReduced && step.hasWeights);
            way.isReduced = way.isReduced || step.role == Other || step.role == Sum;
            for (const Value &operand : step.operands)
                pending.push_back({operand, way.sigmoidCounts, way.isReduced});
        }
        return meetsOne;
    }

    std::function<Step(const Value &)> m_stepOf;
};

} // namespace latentlens
