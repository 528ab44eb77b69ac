#include "core/base/Random.h"
#include "plugins/stability/proof/WitnessSearch.h"
#include "tests/support/TestSupport.h"

#include <numbers>

using namespace latentlens;
using namespace latentlens::stability;
using Numbers = std::vector<double>;

namespace {

/// On one feature: values[i] up to thresholds[i], and the last value above them all.
Tree staircase(int feature, const Numbers &thresholds, const Numbers &values)
{
    Tree tree{.firstClass = 1};
    for (std::size_t step = 0; step < values.size(); ++step) {
        const int self = int(tree.nodes.size());
        if (step < thresholds.size())
            tree.nodes.push_back({feature, thresholds[step], self + 1, self + 2});
        tree.nodes.push_back(tree.leafWith({&values[step], 1}));
    }
    return tree;
}

/// Thresholds are whole numbers from 0 to 5, times the spacing. Votes tie exactly, and tenths nearly.
Ensemble randomEnsemble(RandomStream &random, int features, int trees, double spacing = 1)
{
    const int classes = 2 + int(random.below(3));
    const bool hasVectors = random.below(2) == 0;
    const std::uint32_t kind = random.below(3);
    Ensemble ensemble{
        .base = Numbers(classes), .divisor = hasVectors ? double(trees) : 1, .features = features};
    ensemble.base[random.below(classes)] = random.below(4);
    for (int number = 0; number < trees; ++number) {
        Tree tree{.firstClass = hasVectors ? 0 : number % classes, .width = hasVectors ? classes : 1};
        const std::function<int(int)> grow = [&](int depth) {
            const int self = int(tree.nodes.size());
            Numbers values(tree.width);
            for (double &value : values)
                value = kind == 0 ? random.below(2) : kind == 1 ? random.below(8) / 10.0 : random.normal();
            tree.nodes.push_back(tree.leafWith(values));
            if (depth < 3 && random.below(6) > 0) {
                // Apart from the assignment, since growing moves the nodes.
                const Tree::Node split{int(random.below(features)), spacing * random.below(6),
                                       grow(depth + 1), grow(depth + 1)};
                tree.nodes[self] = split;
            }
            return self;
        };
        grow(0);
        ensemble.trees.push_back(tree);
    }
    return ensemble;
}

/// A whole number, with thresholds on both sides of it.
void addMissingValue(Ensemble &ensemble, RandomStream &random)
{
    ensemble.missing = MissingValue(random.below(6));
    for (Tree &tree : ensemble.trees) {
        for (Tree::Node &node : tree.nodes) {
            node.threshold =
                random.below(2) == 0 ? singleBelow(node.threshold) : singleAtMost(node.threshold);
            node.missingGoesLeft = random.below(2) == 0;
        }
    }
}

/// Halves reach every cell.
bool isStableByBruteForce(const Ensemble &ensemble, const Box &box, Numbers &point, int keptClass,
                          int feature = 0)
{
    if (feature == ensemble.features)
        return ensemble.predict(point) == keptClass;
    for (int halves = int(2 * box.lower[feature]); halves <= 2 * box.upper[feature]; ++halves) {
        point[feature] = halves / 2.0;
        if (!isStableByBruteForce(ensemble, box, point, keptClass, feature + 1))
            return false;
    }
    return true;
}

bool holds(const Box &box, const Numbers &point, double tolerance = 0)
{
    for (std::size_t feature = 0; feature < point.size(); ++feature) {
        if (point[feature] < box.lower[feature] - tolerance ||
            point[feature] > box.upper[feature] + tolerance)
            return false;
    }
    return true;
}

/// The transformation, written again as a sum of tents over all pixels.
Numbers transformed(const Canvas &canvas, const Numbers &image, Change change, const Pose &pose)
{
    Numbers result(image.size());
    const double angle = change == Change::Rotation ? pose.amount * std::numbers::pi / 180 : 0;
    const double size = change == Change::Scaling ? 1 + pose.amount / 100 : 1;
    const auto fromCentre = [&](int feature) {
        const Canvas::Place place = canvas.placeOf(feature);
        return std::tuple(place.x - (canvas.width - 1) / 2.0, place.y - (canvas.height - 1) / 2.0,
                          place.channel);
    };
    for (int target = 0; target < canvas.size(); ++target) {
        const auto [x, y, channel] = fromCentre(target);
        const double u = (x * std::cos(angle) + y * std::sin(angle)) / size -
                         (change == Change::Translation ? pose.amount : 0);
        const double v = (-x * std::sin(angle) + y * std::cos(angle)) / size - pose.down;
        double sum = pose.light * canvas.white / 255;
        for (int source = 0; source < canvas.size(); ++source) {
            if (const auto [i, j, other] = fromCentre(source); other == channel)
                sum +=
                    image[source] * std::max(0.0, 1 - std::abs(u - i)) * std::max(0.0, 1 - std::abs(v - j));
        }
        result[target] = std::clamp(sum, 0.0, canvas.white);
    }
    return result;
}

struct Scene
{
    explicit Scene(RandomStream &random, double reach = 1)
        : canvas{2 + int(random.below(4)), 2 + int(random.below(4)), random.below(5) == 0 ? 3 : 1,
                 random.below(2) == 0, random.below(2) == 0 ? 255.0 : 1.0}
        , image(canvas.size())
    {
        for (double &value : image)
            value = (random.below(2) == 0 ? 255 * random.below(2) : random.below(256)) / canvas.levels();
        const auto range = [&](double most) {
            const Numbers ends{most * reach * (2 * random.uniform() - 1),
                               random.below(3) == 0 ? 0 : most * reach * (2 * random.uniform() - 1)};
            return Interval{std::ranges::min(ends), std::ranges::max(ends)};
        };
        perturbation.change = Change(random.below(4));
        perturbation.amount = range(Numbers{0, 200, 80, 3}[std::size_t(perturbation.change)]);
        perturbation.down = range(perturbation.change == Change::Translation ? 3 : 0);
        perturbation.light = {-double(random.below(9)), double(random.below(9))};
        perturbation.steps = random.below(2) == 0 ? 2 + int(random.below(3)) : 2 + int(random.below(200));
    }

    Pose randomPose(RandomStream &random) const
    {
        const auto within = [&](const Interval &range) {
            return random.below(4) == 0 ? range.at(int(random.below(2)), 2)
                                        : range.at(int(random.below(99'999)), 100'000);
        };
        return {within(perturbation.amount), within(perturbation.down), within(perturbation.light)};
    }

    Canvas canvas;
    Numbers image;
    Perturbation perturbation;
};

} // namespace

class MethodTest : public QObject
{
    Q_OBJECT

private slots:
    void thePapersExampleGivesZeroToSeven()
    {
        // The middle pixel, 5, reads 6, 2, 3, 1 and 4 as the row moves by one to five places.
        const Numbers row{4, 1, 3, 2, 6, 5, 0};
        const Region region({7, 1}, {Change::Translation, {1, 5}, {}, {-1, 1}, 5, true});
        QCOMPARE(region.box(row).lower[5], 0.0);
        QCOMPARE(region.box(row).upper[5], 7.0);
    }

    void samplingMissesWhatLiesBetweenSamples()
    {
        const Numbers row{0, 0, 255, 0, 0};
        Perturbation shifts{Change::Translation, {0, 2}, {}, {}, 2, true};
        QCOMPARE(Region({5, 1}, shifts).box(row).upper, Numbers({0, 0, 255, 0, 255}));
        shifts.isSampled = false;
        QCOMPARE(Region({5, 1}, shifts).box(row).upper, Numbers({0, 0, 255, 255, 255}));
    }

    void aPositiveAngleTurnsClockwise()
    {
        const Numbers turned =
            Warp({3, 3}, Change::Rotation, {90}).apply(Numbers{0, 200, 0, 0, 0, 0, 0, 0, 0});
        VERIFY_NEAR(turned[5], 200, 1e-9);
    }

    void twoAveragedTreesGiveSixRegions()
    {
        Ensemble ensemble{
            .trees = {staircase(0, {1, 5, 9}, {0, 1, 2, 3}), staircase(0, {1, 2, 6}, {1, 0, 5, 2})},
            .base = {0, 0},
            .divisor = 2,
            .features = 1};
        Numbers outputs;
        for (const double x : {1, 2, 5, 6, 9, 10})
            outputs.push_back(ensemble.scores({&x, 1})[1]);
        QCOMPARE(outputs, Numbers({0.5, 0.5, 3, 3.5, 2, 2.5}));

        // Class 0 gets a constant score, against which the trees' output is proved.
        const auto against = [&](double constant, int keptClass) {
            ensemble.base[0] = 2 * constant;
            const Cuts cuts(ensemble);
            return Verifier(cuts).verify({{0}, {10}}, Numbers{0}, keptClass);
        };
        // The bound before any split is [0, 4], and the true range [0.5, 3.5].
        for (const auto &[constant, keptClass, needsSplits] : {std::tuple(4.0, 0, false),
                                                               {3.75, 0, true},
                                                               {3.5, 0, true},
                                                               {-0.25, 1, false},
                                                               {0.25, 1, true}}) {
            QCOMPARE(against(constant, keptClass).verdict, ProofStatus::Stable);
            QCOMPARE(against(constant, keptClass).splits > 0, needsSplits);
        }
        const Outcome above = against(3.25, 0);
        QVERIFY(above.verdict == ProofStatus::Unstable && above.counterexample[0] > 5 &&
                above.counterexample[0] <= 6);
        QCOMPARE(against(0.5, 1).verdict, ProofStatus::Unstable);
    }

    void theVerifierAgreesWithBruteForce()
    {
        int stable = 0;
        int stableAfterSplits = 0;
        for (int seed = 0; seed < 6000; ++seed) {
            RandomStream random(1, seed);
            Ensemble ensemble = randomEnsemble(random, 1 + int(random.below(4)), 1 + int(random.below(10)));
            if (seed % 2 == 1)
                addMissingValue(ensemble, random);
            const Cuts cuts(ensemble);
            Verifier verifier(cuts);
            for (int trial = 0; trial < 4; ++trial) {
                Numbers original;
                Box box;
                for (int feature = 0; feature < ensemble.features; ++feature) {
                    original.push_back(random.below(12) / 2.0);
                    box.lower.push_back(original.back() - random.below(4) / 2.0);
                    box.upper.push_back(original.back() + random.below(4) / 2.0);
                }
                const int answer = ensemble.predict(original);
                const Outcome outcome = verifier.verify(box, original, answer);
                const bool isStable = isStableByBruteForce(ensemble, box, original, answer);
                QVERIFY2(outcome.verdict == (isStable ? ProofStatus::Stable : ProofStatus::Unstable),
                         qPrintable(QString::number(seed)));
                QVERIFY(isStable || (holds(box, outcome.counterexample) &&
                                     ensemble.predict(outcome.counterexample) != answer));
                stable += int(isStable);
                stableAfterSplits += int(isStable && outcome.splits > 0);
            }
        }
        QVERIFY(stable > 4000 && stable < 20'000 && stableAfterSplits > 400);
    }

    void aHardProofEndsInUnknownOrIsCancelled()
    {
        // Each pair of trees adds up to 1, but only splitting all 40 features shows that.
        Ensemble ensemble{.base = {40.5, 0}, .features = 40};
        for (int feature = 0; feature < ensemble.features; ++feature)
            ensemble.trees.insert(ensemble.trees.end(),
                                  {staircase(feature, {0}, {0, 1}), staircase(feature, {0}, {1, 0})});
        const Cuts cuts(ensemble);
        const Box box{Numbers(40, -1), Numbers(40, 1)};
        QCOMPARE(Verifier(cuts).verify(box, Numbers(40), 0, {.seconds = 0.01}).verdict, ProofStatus::Unknown);
        QCOMPARE(Verifier(cuts).verify(box, Numbers(40), 0, {.splits = 1000}).splits, 1000);

        struct Cancelling : Progress
        {
            void checkpoint() override { throw Error::cancelled(); }
        } progress;
        QCOMPARE(test::errorOf([&] { Verifier(cuts, 0, progress).verify(box, Numbers(40), 0); }),
                 "Cancelled.");
    }

    void realTransformationsStayInsideTheSoundRegion()
    {
        int sampledMisses = 0;
        for (int seed = 0; seed < 400; ++seed) {
            RandomStream random(2, seed);
            Scene scene(random);
            const Box box = Region(scene.canvas, scene.perturbation).box(scene.image);
            QVERIFY(holds(box, scene.image));
            scene.perturbation.isSampled = true;
            const Box sampled = Region(scene.canvas, scene.perturbation).box(scene.image);
            QVERIFY(holds(box, sampled.lower) && holds(box, sampled.upper));
            for (int trial = 0; trial < 100; ++trial) {
                const Pose pose = scene.randomPose(random);
                const Numbers ours = Warp(scene.canvas, scene.perturbation.change, pose).apply(scene.image);
                QVERIFY2(holds(box, ours), qPrintable(QString::number(seed)));
                QVERIFY(trial > 3 ||
                        holds({ours, ours},
                              transformed(scene.canvas, scene.image, scene.perturbation.change, pose), 1e-9));
                sampledMisses += int(!holds(sampled, ours));
            }
        }
        QVERIFY(sampledMisses > 1000);
    }

    void theSampledRegionIsThatOfAllStepsAndTheSoundOneNearsIt()
    {
        for (int seed = 0; seed < 100; ++seed) {
            RandomStream random(3, seed);
            Scene scene(random, 0.2);
            Perturbation &range = scene.perturbation;
            range.isSampled = true;
            range.steps = 2 + int(random.below(12));
            range.light = {};
            Box all{scene.image, scene.image};
            for (int step = 0; step < range.steps * range.steps; ++step) {
                const Pose pose{range.amount.at(step / range.steps, range.steps),
                                range.down.at(step % range.steps, range.steps)};
                const Numbers image = Warp(scene.canvas, range.change, pose).apply(scene.image);
                for (std::size_t at = 0; at < image.size(); ++at) {
                    all.lower[at] = std::min(all.lower[at], image[at]);
                    all.upper[at] = std::max(all.upper[at], image[at]);
                }
            }
            const Box sampled = Region(scene.canvas, range).box(scene.image);
            QVERIFY(sampled.lower == all.lower && sampled.upper == all.upper);

            range.steps = 1001;
            const Box fine = Region(scene.canvas, range).box(scene.image);
            range.isSampled = false;
            const Box sound = Region(scene.canvas, range).box(scene.image);
            QVERIFY(holds(fine, sound.lower, 1 / scene.canvas.levels()) &&
                    holds(fine, sound.upper, 1 / scene.canvas.levels()));
        }
    }

    void theQuickBoxHasTheSameCellsAndWitnessesAreTrue()
    {
        std::map<Reality, int> seen;
        for (int seed = 0; seed < 600; ++seed) {
            RandomStream random(4, seed);
            const Scene scene(random, 0.25);
            const Ensemble ensemble =
                randomEnsemble(random, scene.canvas.size(), 8, 50 / scene.canvas.levels());
            const Cuts cuts(ensemble);
            const Region region(scene.canvas, scene.perturbation);
            const Box whole = region.box(scene.image);
            const Box quick = region.box(scene.image, cuts);
            for (const Cuts::Axis &axis : cuts.axes()) {
                QCOMPARE(axis.cellOf(quick.lower[axis.feature]), axis.cellOf(whole.lower[axis.feature]));
                QCOMPARE(axis.cellOf(quick.upper[axis.feature]), axis.cellOf(whole.upper[axis.feature]));
            }

            Verifier verifier(cuts);
            const int answer = ensemble.predict(scene.image);
            if (verifier.verify(quick, scene.image, answer).verdict == ProofStatus::Stable)
                continue;
            const auto answerAt = [&](const Pose &pose) {
                return ensemble.predict(
                    Warp(scene.canvas, scene.perturbation.change, pose).apply(scene.image));
            };
            const auto [reality, pose] = WitnessSearch(cuts, scene.canvas, scene.perturbation, 64)
                                             .run(scene.image, answer, verifier, HUGE_VAL, Progress::none());
            ++seen[reality];
            if (reality == Reality::Realised) {
                QVERIFY(answerAt(pose) != answer);
                QVERIFY(scene.perturbation.amount.holds(pose.amount) &&
                        scene.perturbation.down.holds(pose.down) &&
                        scene.perturbation.light.holds(pose.light));
            }
            for (int trial = 0; reality == Reality::Cleared && trial < 500; ++trial)
                QCOMPARE(answerAt(scene.randomPose(random)), answer);
        }
        QVERIFY(seen[Reality::Realised] > 20 && seen[Reality::Cleared] > 10);
    }
};

LATENTLENS_TEST(MethodTest)
#include "MethodTest.moc"
