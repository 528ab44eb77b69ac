#pragma once

#include <span>
#include <string>
#include <vector>

namespace latentlens {

struct Mutant
{
    enum class Kind {
        PreTraining, ///< Trained from the start with one fault.
        Weights,     ///< The original with some weights changed.
        Outside,     ///< Made elsewhere.
        Baseline,    ///< Trained like the pre-training mutants but with no fault. It is no mutant to score.
    };
    enum class State { Waiting, Done, Diverged, Crashed };

    std::string name; ///< Such as "learning-rate=0.01". Its repeats share it.
    int repeat = 0;   ///< Counts the seeds from 0.
    Kind kind = Kind::PreTraining;
    std::string fault;   ///< The operator, such as "higher-learning-rate".
    std::string setting; ///< Its value as typed. May be empty.
    std::string recipe;  ///< For people: "lenet5, 15 epochs, batch 1024, adam at 0.001, seed 1".
    State state = State::Waiting;
    std::string message; ///< Why it diverged or crashed.
    double seconds = 0;  ///< Spent on making it.
    std::string key;     ///< The hash of all that decides its weights.

    /// Unique in a study.
    std::string title() const { return repeat == 0 ? name : name + " #" + std::to_string(repeat + 1); }
    bool operator==(const Mutant &) const = default;
};

/// The words of the JSON and the database.
inline std::string nameOf(Mutant::Kind kind)
{
    constexpr const char *names[] = {"pre-training", "weights", "outside", "baseline"};
    return names[int(kind)];
}

inline std::string nameOf(Mutant::State state)
{
    constexpr const char *names[] = {"waiting", "done", "diverged", "crashed"};
    return names[int(state)];
}

/// The rows on which the two predict different classes. Their share is the mutation score.
inline std::vector<int> killingRows(std::span<const int> original, std::span<const int> mutant)
{
    std::vector<int> rows;
    for (std::size_t row = 0; row < original.size(); ++row) {
        if (original[row] != mutant[row])
            rows.push_back(int(row));
    }
    return rows;
}

} // namespace latentlens
