#include "plugins/steering/Sweep.h"
#include "tests/support/TestSupport.h"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include <set>

using namespace latentlens;
using namespace latentlens::steering;

namespace {

std::vector<int> valuesOf(const cv::Mat &image)
{
    const cv::Mat whole = image.clone();
    return {whole.datastart, whole.dataend};
}

int incOf(const Baseline &baseline, const std::vector<float> &neurons, float threshold)
{
    int count = -1;
    baseline.countNew(neurons, {&threshold, 1}, {&count, 1});
    return count;
}

} // namespace

class MethodTest : public QObject
{
    Q_OBJECT

private slots:
    void thereAre127Groups()
    {
        std::vector<int> counts;
        std::set<std::string> names;
        for (int size = 1; size <= 7; ++size) {
            counts.push_back(int(groupsOfSize(size).size()));
            for (const Group group : groupsOfSize(size)) {
                QCOMPARE(group.size(), size);
                names.insert(group.name());
            }
        }
        QCOMPARE(counts, (std::vector{7, 21, 35, 35, 21, 7, 1}));
        QCOMPARE(names.size(), 127U);
    }

    void aLayerIsScaledAndActiveMeansStrictlyAbove()
    {
        std::vector<float> scaled(4);
        scaleLayer(std::vector<float>{0, 1, 2, 10}, 0, 10, scaled);
        QCOMPARE(scaled, (std::vector{0.0F, 0.1F, 0.2F, 1.0F}));
        QCOMPARE(incOf(Baseline(4), scaled, 0.2F), 1);
        scaleLayer(std::vector<float>{3, 3, 3, 3}, 3, 3, scaled);
        QCOMPARE(scaled, std::vector<float>(4));
    }

    void theBaselineNeverGrows()
    {
        Baseline baseline(4);
        baseline.add(std::vector<float>{0, 1, 0, 0});
        baseline.add(std::vector<float>{0, 0, 1, 0.2F});
        QCOMPARE(baseline.covered(0.2F), 2);
        for (int image = 0; image < 2; ++image)
            QCOMPARE(incOf(baseline, {0, 0, 1, 1}, 0.2F), 1);
    }

    void flippingNegatesTheLabel()
    {
        const Row row{{.angle = 0.3, .prediction = 0.25}, {.flip = true}, -0.1};
        QCOMPARE(row.deviation(), 0.2);
        QCOMPARE(row.addedDeviation(), 0.15);
        QCOMPARE(row.drift(), 0.15);
    }

    void neutralParametersWakeNothing()
    {
        const auto model = openModel(test::fixturePath("steering/plain.onnx"), {DeviceChoice::Kind::Cpu});
        const SteeringModel pilot(model, {.shape = {3, 16, 32}}, {.neuronPerPosition = true});
        cv::Mat frame(40, 80, CV_8UC3);
        cv::RNG(1).fill(frame, cv::RNG::UNIFORM, 0, 256);
        const auto neuronsOf = [&](const cv::Mat &image) {
            const RowMatrix neurons = pilot.run({&image, 1}).neurons;
            return std::vector(neurons.data(), neurons.data() + neurons.size());
        };
        Baseline baseline(pilot.neuronCount());
        baseline.add(neuronsOf(frame));
        QCOMPARE(incOf(baseline, neuronsOf(applyChange(frame, {})), 0.2F), 0);
        QVERIFY(incOf(baseline, neuronsOf(applyChange(frame, {.x = 5})), 0.2F) > 0);
    }

    void parametersCoverThePapersRanges()
    {
        std::array<std::set<double>, 7> seen;
        RandomStream random(1);
        for (int draw = 0; draw < 5000; ++draw) {
            const Change c = drawChange({0x7f}, random, {320, 160}, {});
            const Change small = drawChange({0x7f}, random, {320, 96}, {.proportionalShifts = true});
            const std::array<double, 7> values{double(c.x),    double(c.y),          c.scale,
                                               c.contrast,     double(c.brightness), double(c.blur),
                                               double(small.y)};
            for (std::size_t kind = 0; kind < seen.size(); ++kind)
                seen[kind].insert(values[kind]);
        }
        std::string ranges;
        for (const std::set<double> &values : seen)
            ranges += fmt::format("{}..{} ({}) ", *values.begin(), *values.rbegin(), values.size());
        QCOMPARE(ranges, "-50..49 (100) -50..49 (100) 0.5..1.9 (15) 0.5..1.9 (15) -21..20 (42) 1..10 (10) "
                         "-10..10 (21) ");
    }

    void changesApplyInOrderAndSaturate()
    {
        const cv::Mat line = (cv::Mat_<uchar>(1, 4) << 10, 100, 200, 30);
        // Shifted 0 10 100 200, then 0 15 150 255, then 0 0 130 235, and mirrored.
        QCOMPARE(valuesOf(applyChange(line, {.x = 1, .contrast = 1.5, .brightness = -20, .flip = true})),
                 (std::vector{235, 130, 0, 0}));
        QCOMPARE(valuesOf(applyChange(line.t(), {.y = -2})), (std::vector{200, 30, 0, 0}));
        QCOMPARE(valuesOf(applyChange(line, {.x = 49})), std::vector<int>(4));

        const cv::Mat five = (cv::Mat_<uchar>(1, 5) << 10, 20, 30, 40, 50);
        QCOMPARE(valuesOf(applyChange(five, {.scale = 0.5})), (std::vector{0, 10, 30, 50, 0}));
        QCOMPARE(
            applyChange(cv::Mat::zeros(20, 40, CV_8U), {.scale = 1.5}, {.resizesCanvas = true}, {0, 4, 0, 2})
                .size(),
            cv::Size(60, 21));
    }

    void blursAreDeepTests()
    {
        cv::Mat dot = cv::Mat::zeros(15, 15, CV_8U);
        dot.at<uchar>(7, 7) = 240;
        std::vector<int> centres;
        for (int blur = 1; blur <= 9; ++blur)
            centres.push_back(applyChange(dot, {.blur = blur}).at<uchar>(7, 7));
        // 240 over 9, 16 and 25; times the squares of 1/2, 3/8 and 9/32; two medians; and over 36.
        QCOMPARE(centres, (std::vector{27, 15, 10, 60, 34, 19, 0, 0, 7}));
        // The bilateral filter keeps a strong edge and smooths a weak one.
        QVERIFY(applyChange(dot, {.blur = 10}).at<uchar>(7, 7) > 150);
        QVERIFY(applyChange(dot / 12, {.blur = 10}).at<uchar>(7, 7) < 2);
    }

    void croppingEarlyChangesNothing()
    {
        cv::Mat frame(60, 90, CV_8UC3);
        cv::RNG(1).fill(frame, cv::RNG::UNIFORM, 0, 256);
        RandomStream random(1);
        for (std::uint8_t members = 1; members < 128; ++members) {
            const Change change = drawChange({members}, random, frame.size(), {.proportionalShifts = true});
            QVERIFY2(cv::norm(applyChange(frame, change, {}, {2, 20, 11, 5}),
                              applyChange(frame, change)(cv::Rect(2, 20, 77, 35)),
                              cv::NORM_INF) <= (change.blur == 10 ? 1 : 0),
                     change.describe({members}).c_str());
        }
    }

    void theSuggestionLeavesRoom()
    {
        const auto suggestion = [](const std::vector<SweepStep> &steps) {
            return int(suggestedStep(steps).value_or(9));
        };
        QCOMPARE(
            suggestion(
                {{0.1, 0, 0.7, 0, 0.5}, {0.2, 0, 0.9, 0, 0.5}, {0.3, 0, 0.8, 0, 0.2}, {0.4, 0, 0.5, 0, 0.9}}),
            2);
        QCOMPARE(suggestion({{0.2, 0, 1, 0, 0}, {0.3, 0, 0.9, 0, 0.04}, {0.4, 0, 0.5, 0, 0.01}}), 1);
        QCOMPARE(suggestion({{0.2, 0, 1, 0, 0}}), 9);
        QCOMPARE(sweptThresholds(0.35).size(), 19U);
        QCOMPARE(sweptThresholds(0.33)[6], 0.33);
    }
};

LATENTLENS_TEST(MethodTest)
#include "MethodTest.moc"
