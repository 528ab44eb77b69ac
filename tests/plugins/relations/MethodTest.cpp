#include "core/base/Random.h"
#include "plugins/relations/model/RelationMatrix.h"
#include "plugins/relations/model/Wording.h"
#include "plugins/relations/search/Ranking.h"
#include "plugins/relations/search/Refiner.h"
#include "plugins/relations/search/Search.h"
#include "plugins/relations/subjects/Ocean.h"
#include "tests/support/TestSupport.h"

#include <numbers>

using namespace latentlens;
using namespace latentlens::relations;
using std::numbers::pi;

namespace {

using Vector = Eigen::VectorXd;

Block block(const Shape &shape, const std::vector<double> &values)
{
    return {shape, Eigen::Map<const Vector>(values.data(), std::ssize(values))};
}

std::vector<double> listOf(const Block &block)
{
    return {block.values.data(), block.values.data() + block.values.size()};
}

/// A function of one input, x, that is uniform within ± the reach.
class Formula : public Subject
{
public:
    Formula(const Shape &shape, double reach, std::function<double(const Vector &)> function)
        : Subject("formula", {.inputs = {{"x", shape}}})
        , m_reach(reach)
        , m_function(std::move(function))
    {
    }

    Samples draw(int count, std::uint64_t seed, Progress &) const override
    {
        RandomStream random(seed);
        const Shape &shape = signature().inputs[0].shape;
        Samples samples(count, Sample{Block{shape, Vector::Zero(sizeOf(shape))}});
        for (Sample &sample : samples) {
            for (double &value : sample[0].values)
                value = m_reach * (2 * random.uniform() - 1);
        }
        return samples;
    }

protected:
    std::vector<Output> compute(std::span<const Sample> samples, Progress &) override
    {
        std::vector<Output> outputs;
        for (const Sample &sample : samples)
            outputs.emplace_back(Vector::Constant(1, m_function(sample[0].values)));
        return outputs;
    }

private:
    double m_reach;
    std::function<double(const Vector &)> m_function;
};

struct Searched : Outcome
{
    explicit Searched(Subject &&subject, const SearchSettings &settings = {})
        : signature(subject.signature())
    {
        const Samples samples =
            subject.draw(256 + settings.samplesFor(signature), settings.seed, Progress::none());
        signature.measure(samples);
        const Trial fresh(subject, std::span(samples).first(256), 1e-6, Progress::none());
        Outcome::operator=(searchRelations(subject, signature, std::span(samples).subspan(256), fresh,
                                           settings, Progress::none()));
        for (const Discovery &found : relations)
            texts += describe(found.relation, signature) + " (" + found.note + ")\n";
    }

    Signature signature;
    std::string texts = "\n";
};

Relation scaling(double factor, double offset)
{
    return {.terms = {{Term::Kind::Factor, {0}, {}, factor}, {Term::Kind::Offset, {0}, {}, offset}}};
}

} // namespace

class MethodTest : public QObject
{
    Q_OBJECT

private slots:
    void theOceanGivesTheWorkedEnergies()
    {
        const Block one = block({}, {1});
        const Block axis = block({3}, {0, 1, 2});
        const Sample source{
            block({1, 3, 3}, {1, 2, 4, 0, 3, 1, 2, 2, 5}), block({1}, {0}), axis, axis, one, one};
        const Samples both{source, Relation{.moves = {{Move::Kind::Shift, {0}, 2, 0, 1}}}(source)};
        QCOMPARE(listOf(both[1][0]), std::vector<double>({4, 1, 2, 1, 0, 3, 5, 2, 2}));
        const std::vector correct = Ocean(true).evaluate(both, Progress::none());
        const std::vector faulty = Ocean(false).evaluate(both, Progress::none());
        VERIFY_NEAR(correct[0][0], 40.0 / 9, 1e-12);
        VERIFY_NEAR(correct[1][0], 40.0 / 9, 1e-12);
        VERIFY_NEAR(faulty[0][0], 59.0 / 12, 1e-12);
        VERIFY_NEAR(faulty[1][0], 61.0 / 12, 1e-12);
    }

    void aTranspositionTakesTheCoordinatesAlong()
    {
        const Sample source{block({2, 3}, {1, 2, 3, 4, 5, 6}), block({2}, {7, 8}), block({3}, {9, 10, 11})};
        const Sample turned = Relation{.moves = {{Move::Kind::Transpose, {0}, 0, 1, 0, {1}, {2}}}}(source);
        QCOMPARE(turned[0].shape, Shape({3, 2}));
        QCOMPARE(listOf(turned[0]), std::vector<double>({1, 4, 2, 5, 3, 6}));
        QCOMPARE(listOf(turned[1]), listOf(source[2]));
        const Sample reversed = Relation{.moves = {{Move::Kind::Reverse, {0}, 0}}}(source);
        QCOMPARE(listOf(reversed[0]), std::vector<double>({4, 5, 6, 1, 2, 3}));
    }

    void theCostsAreAsWorkedByHand()
    {
        Formula square({}, 1, [](const Vector &x) { return x[0] * x[0]; });
        const Samples samples{Sample{block({}, {1})}, Sample{block({}, {2})}};
        const Trial trial(square, samples, 1e-6, Progress::none());
        Cost published(Cost::Kind::Published, trial, square.signature());
        QCOMPARE(std::exp(published({})), 0.0);
        // For 3x, the changes are 8 and 32, and the squared distances 4 and 16 from x, and 16 and 64 from -x.
        VERIFY_NEAR(std::exp(published(scaling(3, 0))), 2, 1e-12);
        published.addKnown(scaling(-1, 0));
        VERIFY_NEAR(std::exp(published(scaling(3, 0))), (8.0 / 64 + 32.0 / 1024) / 2, 1e-12);

        const Cost repaired(Cost::Kind::Repaired, trial, square.signature());
        QCOMPARE(repaired({}), infinity);
        VERIFY_NEAR(repaired(scaling(3, 0)), std::log(20 / std::sqrt(8.5)), 1e-9);
        // x + 0.08 changes the outputs by 0.1664 and 0.3264, at 0.8 of the distance where repulsion ends.
        VERIFY_NEAR(repaired(scaling(1, 0.08)), std::log(0.2464 / std::sqrt(8.5) / 0.64), 1e-9);
    }

    void aSumOfSquaresGivesOrthogonalMaps()
    {
        const Searched found(Formula({2}, 1, [](const Vector &x) { return x.squaredNorm(); }));
        bool turns = false;
        for (const Discovery &discovery : found.relations) {
            const RelationMatrix matrix(discovery.relation, found.signature);
            VERIFY_NEAR(matrix.gamma.col(0).norm(), 1, 1e-5);
            VERIFY_NEAR(matrix.gamma.col(1).norm(), 1, 1e-5);
            VERIFY_NEAR(matrix.gamma.col(0).dot(matrix.gamma.col(1)), 0, 1e-5);
            VERIFY_NEAR(matrix.beta.norm(), 0, 1e-5);
            QVERIFY(matrix.gamma(0, 0) + matrix.gamma(1, 1) < 1.999);
            turns |= std::abs(matrix.gamma(0, 0) * matrix.gamma(0, 1)) > 0.1;
        }
        QVERIFY2(turns, found.texts.c_str());
    }

    void theSineGivesItsPeriodAndItsMirror()
    {
        for (const std::uint64_t seed : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
            const Searched found(Formula({}, pi, [](const Vector &x) { return std::sin(x[0]); }),
                                 {.seed = seed});
            VERIFY_CONTAINS(found.texts, "\nx → x + 6.28319 (");
            VERIFY_CONTAINS(found.texts, "\nx → -x + 3.14159 (");
            VERIFY_CONTAINS(found.texts, "followed by");
        }
    }

    void aFunctionWithoutRelationsGivesNone()
    {
        for (const Cost::Kind cost : {Cost::Kind::Repaired, Cost::Kind::Published}) {
            const Searched found(Formula({}, 1, [](const Vector &x) { return x[0]; }), {.cost = cost});
            QCOMPARE(found.texts, "\n");
            QVERIFY(found.restarts >= 10);
        }
    }

    void whatHoldsOnlyOnTheSearchsSamplesIsRefused()
    {
        // The search's one sample is from the left, where the function is flat.
        Formula step({}, 1, [](const Vector &x) { return std::max(x[0], 0.0) + 1; });
        const Samples samples{Sample{block({}, {-1})}};
        const Samples others = step.draw(64, 0, Progress::none());
        const Trial fresh(step, others, 1e-6, Progress::none());
        QVERIFY(Trial(step, samples, 1e-6, Progress::none()).holds(scaling(2, 0)));
        QVERIFY(
            searchRelations(step, step.signature(), samples, fresh, {}, Progress::none()).relations.empty());
    }

    void aCompoundRelationIsSimplified()
    {
        Ocean ocean(true);
        const Samples samples = ocean.draw(2, 0, Progress::none());
        const Trial trial(ocean, samples, 1e-6, Progress::none());
        const auto isIdentity = [&](const Relation &relation) {
            const Sample changed = relation(samples[0]);
            return changed[0].values == samples[0][0].values &&
                   changed[4].values.isApprox(samples[0][4].values, 0.05);
        };
        const Refiner refiner{trial, ocean.signature(), isIdentity, std::not_fn(isIdentity)};
        const Move reversal{Move::Kind::Reverse, {0}, 0};
        const Relation moved{.moves = {reversal, {Move::Kind::Shift, {0}, 2, 0, 7}, reversal}};
        QCOMPARE(describe(refiner.simplified(moved), ocean.signature()), "shift eta cyclically by 1 along x");
        const Relation scaled{
            .terms = {{Term::Kind::Factor, {4}, {}, -3.3}, {Term::Kind::Factor, {5}, {}, 3.1}}};
        QCOMPARE(describe(refiner.simplified(refiner.polished(scaled)), ocean.signature()),
                 "G → 2 G, F → 2 F");
    }

    void theMatrixOfALargeGridShowsItsMovedAxis()
    {
        const Signature signature = Ocean(true).signature();
        const RelationMatrix shift({.moves = {{Move::Kind::Shift, {0}, 1, 0, 3}}}, signature);
        QCOMPARE(shift.gamma.rows(), 10 + 5);
        QCOMPARE(shift.rows[4], "eta: y 4");
        QCOMPARE(shift.gamma(4, 1), 1.0);
        QVERIFY(!shift.isSingular());
        QVERIFY(RelationMatrix(scaling(0, 1), signature).isSingular());
    }

    void attributesAreRankedByTheirVariance()
    {
        // Less the identity, the factors are 2, -2, 0, 0 and the offsets 0, 0, 1, -1: scatters of 8 and 2.
        const std::vector<Discovery> found{
            {scaling(3, 0)}, {scaling(-1, 0)}, {scaling(1, 1)}, {scaling(1, -1)}};
        const Ranking ranking(found, {.inputs = {{"x"}}});
        QCOMPARE(ranking.attributes[0].name, "factor of x");
        VERIFY_NEAR(ranking.attributes[0].share, 0.8, 1e-12);
        VERIFY_NEAR(ranking.componentShares[1], 0.2, 1e-12);
        VERIFY_NEAR(std::abs(ranking.coordinates(0, 0)), 2, 1e-12);
        const std::vector<Discovery> lopsided{{scaling(3, 0)}, {scaling(-1, 0)}, {scaling(1, 0.1)}};
        QCOMPARE(Ranking(lopsided, {.inputs = {{"x"}}}).leading(), std::vector<std::string>{"factor of x"});
    }

    void limitsAndFocusCutTheSearchShort()
    {
        const Searched few(Ocean(true), {.mostRelations = 3});
        QCOMPARE(few.relations.size(), 3U);
        QCOMPARE(few.stopReason, "relations");
        QCOMPARE(Searched(Ocean(true), {.mostEvaluations = 1000}).stopReason, "evaluations");
        // The grid's moves lead the ranking, which leaves the blocks nothing to change.
        const Searched focused(Ocean(true), {.usesOpenings = false, .focuses = true});
        QVERIFY(std::ranges::contains(focused.relations, "grid", &Discovery::family));
        QVERIFY(!std::ranges::contains(focused.relations, "blocks", &Discovery::family));
    }
};

LATENTLENS_TEST(MethodTest)
#include "MethodTest.moc"
