#include "plugins/relations/search/Search.h"

#include "core/base/Text.h"
#include "plugins/relations/model/RelationMatrix.h"
#include "plugins/relations/model/Wording.h"
#include "plugins/relations/search/Ranking.h"
#include "plugins/relations/search/Refiner.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::relations {
namespace {

constexpr int samplesForFewInputs = 32;
constexpr double firstDeviation = 0.3;
constexpr int stepsPerAdaptation = 10;
/// Keeps the search's streams apart from those that drew the samples.
constexpr std::uint64_t firstStream = 1ULL << 32;

class Search
{
public:
    Search(Subject &subject, const Signature &signature, std::span<const Sample> samples, const Trial &fresh,
           const SearchSettings &settings, Progress &progress)
        : m_subject(subject)
        , m_signature(signature)
        , m_settings(settings)
        , m_progress(progress)
        , m_fresh(fresh)
        , m_walking(subject, samples.first(std::min<std::size_t>(settings.samples, samples.size())),
                    fresh.tolerance(), progress)
        , m_fitting(subject, samples, fresh.tolerance(), progress)
        , m_cost(settings.cost, m_walking, signature)
        , m_refiner{m_fitting, signature, [this](const Relation &relation) { return isIdentity(relation); },
                    [this](const Relation &relation) { return isNew(relation); }}
    {
    }

    Outcome run(const std::function<void(const Outcome &)> &watcher)
    {
        m_watcher = watcher;
        for (int input = 0; input < m_signature.count(); ++input)
            probe(input);
        for (const Family family : m_settings.families) {
            // Where every input is one value, the diagonal family is that of the blocks.
            if (family != Family::Diagonal || m_signature.size() > m_signature.count() ||
                !std::ranges::contains(m_settings.families, Family::Blocks))
                searchFamily(family);
        }
        return m_outcome;
    }

private:
    /// An input that the output ignores would supply endless relations. It gives one, and is then left alone.
    void probe(int input)
    {
        RandomStream random(m_settings.seed, firstStream - 1 - input);
        Samples noisy = m_fitting.followUps({});
        const double magnitude = m_signature.inputs[input].magnitude;
        for (Sample &sample : noisy) {
            for (double &value : sample[input].values)
                value += magnitude * random.normal();
        }
        const Relation change{
            .terms = {{Term::Kind::Factor, {input}, {}, 2}, {Term::Kind::Offset, {input}, {}, 1}}};
        if (m_fitting.residual(noisy) <= m_fitting.tolerance() && !mustStop() &&
            accept(change, "ignored", {m_signature.inputs[input].name + " has no effect"}))
            m_ignored.push_back(input);
    }

    /// Adding to a constant is the same as scaling it.
    bool isRedundant(const Term &term) const
    {
        const auto values = [&](const Sample &sample) -> const Eigen::VectorXd & {
            return sample[term.target.input].values;
        };
        const Eigen::VectorXd &first = values(m_fitting.samples()[0]);
        return term.kind == Term::Kind::Offset && first.size() == 1 && first[0] != 0 &&
               std::ranges::all_of(m_fresh.samples(),
                                   [&](const Sample &sample) { return values(sample) == first; });
    }

    Pool usefulPool(Family family) const
    {
        const auto isIgnored = [&](int input) { return std::ranges::contains(m_ignored, input); };
        Pool pool(family, m_signature);
        std::erase_if(pool.moves, [&](const Move &move) {
            return move.inputs.empty() ? isIgnored(move.first.input) || isIgnored(move.second.input)
                                       : std::ranges::any_of(move.inputs, isIgnored);
        });
        std::erase_if(pool.terms, [&](const Term &term) {
            return isIgnored(term.target.input) || isIgnored(term.source.input) || isRedundant(term);
        });
        return pool;
    }

    void focus(Pool &pool) const
    {
        const std::vector leading = Ranking(m_outcome.relations, m_signature).leading();
        const auto isMinor = [&](const auto &part) {
            return !leading.empty() && !std::ranges::contains(leading, attributeOf(part, m_signature));
        };
        std::erase_if(pool.moves, isMinor);
        std::erase_if(pool.terms, isMinor);
    }

    void searchFamily(Family family)
    {
        Pool pool = usefulPool(family);
        if (pool.isEmpty())
            return;
        RandomStream random(m_settings.seed, firstStream + int(family));
        const std::string stage = fmt::format("Searching the {} family", familyNames[int(family)]);
        const std::vector openings =
            m_settings.usesOpenings ? pool.openings(random) : std::vector<Relation>();
        const std::int64_t total = std::ssize(openings) + m_settings.patience;
        for (int opening = 0; opening < std::ssize(openings) && !mustStop(); ++opening) {
            m_progress.step(stage, opening, total);
            // A single move either holds or does not.
            restart(pool, openings[opening], pool.moves.empty() ? m_settings.steps : 0, random);
        }
        if (m_settings.focuses)
            focus(pool);
        for (int fruitless = 0; fruitless < m_settings.patience && !pool.isEmpty() && !mustStop();) {
            m_progress.step(stage, std::ssize(openings) + fruitless, total);
            fruitless = restart(pool, pool.randomStart(random), m_settings.steps, random) ? 0 : fruitless + 1;
        }
    }

    bool isOverBudget() const { return m_subject.evaluations() >= m_settings.mostEvaluations; }

    bool mustStop()
    {
        if (std::ssize(m_outcome.relations) >= m_settings.mostRelations)
            m_outcome.stopReason = "relations";
        else if (isOverBudget())
            m_outcome.stopReason = "evaluations";
        else
            return false;
        return true;
    }

    /// True if it found a relation that does not follow from the known ones.
    bool restart(const Pool &pool, const Relation &start, int steps, RandomStream &random)
    {
        if (start.isEmpty() || isInKnownFamily(start))
            return false;
        ++m_outcome.restarts;
        const Relation best = walk(pool, start, steps, random);
        const auto yields = [&](const Relation &candidate) {
            return m_fitting.holds(candidate) &&
                   consider(m_refiner.simplified(candidate), familyNames[int(pool.family)]);
        };
        bool isFruitful = yields(m_refiner.polished(best));
        // A continuous family runs through the identity, and a walk can stall in a valley beside it.
        if (!isFruitful && best.terms.size() > 1 && !isInKnownFamily(best) && !mustStop())
            isFruitful = yields(m_refiner.anchored(best));
        if (m_outcome.relations.empty() && !isIdentity(best)) {
            if (const double residual = m_fitting.residual(best); residual < m_outcome.nearestMissResidual) {
                m_outcome.nearestMiss = best;
                m_outcome.nearestMissResidual = residual;
            }
        }
        if (m_watcher)
            m_watcher(m_outcome);
        return isFruitful;
    }

    Relation walk(const Pool &pool, Relation current, int steps, RandomStream &random)
    {
        const double solved =
            m_settings.cost == Cost::Kind::Repaired ? std::log(m_fresh.tolerance()) : -infinity;
        double cost = m_cost(current);
        Relation best = current;
        double lowest = cost;
        m_outcome.costs.push_back({++m_step, lowest});
        double deviation = firstDeviation;
        for (int step = 1, gains = 0; step <= steps && lowest > solved && !isOverBudget(); ++step) {
            Relation next = pool.neighbour(current, deviation, random);
            const bool wanders = random.uniform() < m_settings.acceptance;
            const double nextCost = m_cost(next, wanders ? infinity : cost);
            gains += nextCost < cost ? 1 : 0;
            if (nextCost < cost || cost == infinity || (wanders && nextCost < infinity)) {
                current = std::move(next);
                cost = nextCost;
            }
            if (++m_step; cost < lowest) {
                best = current;
                m_outcome.costs.push_back({m_step, lowest = cost});
            }
            if (step % stepsPerAdaptation == 0)
                deviation *= 5 * std::exchange(gains, 0) > stepsPerAdaptation ? 1.5 : 0.6;
        }
        m_outcome.costs.push_back({m_step, lowest});
        return best;
    }

    bool isIdentity(const Relation &relation) const
    {
        return m_cost.distance(m_walking.followUps(relation), m_walking.samples()) < leastDistance;
    }

    bool isInKnownFamily(const Relation &relation) const
    {
        return std::ranges::any_of(m_continuous,
                                   [&](const Relation &known) { return relation.hasParametersOf(known); });
    }

    bool isNew(const Relation &relation) const
    {
        return !isInKnownFamily(relation) && m_cost.novelty(relation) >= leastDistance;
    }

    /// How it follows from two known relations or undoes one, or nothing.
    std::string derivationOf(const Relation &relation) const
    {
        const auto isSame = [&](const Sample &left, const Sample &right) {
            return m_cost.distance({&left, 1}, {&right, 1}) < 1e-3;
        };
        // Elements are named by their places in the source's shapes.
        const auto canFollow = [&](const Sample &sample) {
            return m_signature.size() > mostElements ||
                   std::ranges::equal(sample, m_signature.inputs, {}, &Block::shape, &Input::shape);
        };
        const Sample &source = m_fitting.samples()[0];
        const Sample wanted = relation(source);
        const std::vector<Discovery> &known = m_outcome.relations;
        for (std::size_t first = 0; first < known.size(); ++first) {
            const Sample halfway = known[first].relation(source);
            if (!canFollow(halfway))
                continue;
            if (isSame(relation(halfway), source))
                return fmt::format("undoes {}", first + 1);
            for (std::size_t second = 0; second < known.size(); ++second) {
                if (isSame(known[second].relation(halfway), wanted))
                    return fmt::format("is {} followed by {}", first + 1, second + 1);
            }
        }
        return {};
    }

    bool consider(const Relation &relation, const std::string &family)
    {
        if (!isNew(relation))
            return false;
        const bool isContinuous = m_refiner.isContinuous(relation);
        const std::string derivation = derivationOf(relation);
        std::vector<std::string> notes{isContinuous ? "other amounts hold too" : "", derivation,
                                       RelationMatrix(relation, m_signature).isSingular() ? "singular" : ""};
        std::erase(notes, "");
        if (!accept(relation, family, notes))
            return false;
        if (isContinuous)
            m_continuous.push_back(relation);
        return derivation.empty();
    }

    bool accept(const Relation &relation, const std::string &family, const std::vector<std::string> &notes)
    {
        RelationOutcome verdict = m_fresh.check(relation);
        if (verdict.violations > 0 || 2 * verdict.tested < std::ssize(m_fresh.samples()))
            return false;
        m_outcome.relations.push_back({relation, family, join(notes, "; "), m_cost.novelty(relation)});
        m_outcome.verdicts.push_back(std::move(verdict));
        m_outcome.costs.push_back(m_outcome.finds.emplace_back(m_step, m_cost(relation)));
        m_cost.addKnown(relation);
        return true;
    }

    const Subject &m_subject;
    const Signature &m_signature;
    const SearchSettings &m_settings;
    Progress &m_progress;
    const Trial &m_fresh;
    Trial m_walking;
    Trial m_fitting;
    Cost m_cost;
    Refiner m_refiner;
    std::function<void(const Outcome &)> m_watcher;
    std::vector<int> m_ignored;
    std::vector<Relation> m_continuous;
    std::int64_t m_step = 0;
    Outcome m_outcome;
};

} // namespace

int SearchSettings::samplesFor(const Signature &signature) const
{
    return signature.size() <= mostElements ? std::max(samples, samplesForFewInputs) : samples;
}

Outcome searchRelations(Subject &subject, const Signature &signature, std::span<const Sample> samples,
                        const Trial &fresh, const SearchSettings &settings, Progress &progress,
                        const std::function<void(const Outcome &)> &watcher)
{
    return Search(subject, signature, samples, fresh, settings, progress).run(watcher);
}

} // namespace latentlens::relations
