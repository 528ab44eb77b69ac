#include "plugins/history/study/Subsumption.h"

#include <algorithm>

namespace latentlens::history {
namespace {

/// The kill sets that are minimal so far, each filed under just enough of its tests that a superset has one.
class MinimalSets
{
public:
    MinimalSets(std::span<const Mutation> mutants, double tolerance)
        : m_tolerance(tolerance)
    {
        for (const Mutation &mutant : mutants) {
            for (const int test : mutant.killers) {
                m_kills.resize(std::max<std::size_t>(m_kills.size(), test + 1));
                ++m_kills[test];
            }
        }
        m_filed.resize(m_kills.size());
        m_lastAsked.resize(m_kills.size());
    }

    /// The first that lies within these tests, or -1.
    int within(const std::vector<int> &tests)
    {
        ++m_question;
        for (const int test : tests)
            m_lastAsked[test] = m_question;
        int found = -1;
        for (const int test : tests) {
            for (const int set : m_filed[test]) {
                if ((found < 0 || set < found) && fits(m_sets[set]))
                    found = set;
            }
        }
        return found;
    }

    /// The rarest tests come first, since they rule the most supersets out.
    void add(std::vector<int> tests)
    {
        std::ranges::stable_sort(tests, {}, [&](int test) { return m_kills[test]; });
        for (const int test : std::span(tests).first(std::min(allowedMisses(tests) + 1, tests.size())))
            m_filed[test].push_back(int(m_sets.size()));
        m_sets.push_back(std::move(tests));
    }

private:
    std::size_t allowedMisses(const std::vector<int> &tests) const
    {
        return std::size_t(m_tolerance * double(tests.size()) + 1e-9);
    }

    bool fits(const std::vector<int> &tests) const
    {
        std::size_t left = allowedMisses(tests);
        return std::ranges::all_of(tests,
                                   [&](int test) { return m_lastAsked[test] == m_question || left-- > 0; });
    }

    double m_tolerance;
    std::vector<int> m_kills;
    std::vector<std::vector<int>> m_filed;
    std::vector<std::vector<int>> m_sets;
    std::vector<int> m_lastAsked;
    int m_question = 0;
};

} // namespace

Subsumption findSubsumption(std::span<const Mutation> mutants, double tolerance, Progress &progress)
{
    std::vector<int> killed;
    for (int index = 0; index < std::ssize(mutants); ++index) {
        if (mutants[index].outcome == Outcome::Killed && !mutants[index].killers.empty())
            killed.push_back(index);
    }
    // A subset is never larger, so it is met first.
    std::ranges::stable_sort(killed, [&](int left, int right) {
        const std::vector<int> &a = mutants[left].killers;
        const std::vector<int> &b = mutants[right].killers;
        return a.size() == b.size() ? a < b : a.size() < b.size();
    });

    Subsumption result{{}, std::vector(mutants.size(), -1), std::vector(mutants.size(), false)};
    MinimalSets minimal(mutants, tolerance);
    int previous = -1;
    for (const int index : killed) {
        progress.checkpoint();
        const std::vector<int> &killers = mutants[index].killers;
        if (previous >= 0 && killers == mutants[previous].killers) {
            result.classOf[index] = result.classOf[previous];
            result.isSubsuming[index] = result.isSubsuming[previous];
        } else if (result.classOf[index] = minimal.within(killers); result.classOf[index] < 0) {
            result.classOf[index] = int(result.classes.size());
            result.isSubsuming[index] = true;
            result.classes.emplace_back();
            minimal.add(killers);
        }
        if (result.isSubsuming[index])
            result.classes[result.classOf[index]].push_back(index);
        previous = index;
    }
    return result;
}

} // namespace latentlens::history
