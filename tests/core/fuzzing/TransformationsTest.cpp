#include "core/data/transforms/Transformations.h"
#include "core/base/Files.h"
#include "core/data/Preprocess.h"
#include "core/data/images/ImageFiles.h"
#include "core/data/transforms/Adjustments.h"
#include "core/data/transforms/Fidelity.h"
#include "core/data/transforms/Similarity.h"
#include "core/data/transforms/WorkingImage.h"
#include "tests/app/Cli.h"

#include <fmt/format.h>

#include <opencv2/core.hpp>

using namespace latentlens;
using namespace latentlens::test;

namespace {

cv::Mat stored(int side, const std::string &name)
{
    return readImage(fixturePath(fmt::format("campaigns/{}-{}.png", side, name))).pixels;
}

double largestDifference(const cv::Mat &first, const cv::Mat &second)
{
    return cv::norm(first, second, cv::NORM_INF);
}

cv::Mat flat(int level)
{
    return {60, 60, CV_8U, cv::Scalar(level)};
}

double deviationOf(const cv::Mat &image)
{
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(image, mean, deviation);
    return deviation[0] / 255;
}

} // namespace

class TransformationsTest : public QObject
{
    Q_OBJECT

private slots:
    void agreeWithSciPyAndPillowAtEachSize()
    {
        for (const int side : {40, 144, 224}) {
            for (const char *name :
                 {"gaussian-blur", "defocus", "contrast", "saturate", "brightness", "jpeg", "pixelate"}) {
                const cv::Mat ours = applyStep(stored(side, "source"), {transformationNamed(name), 4});
                QVERIFY2(largestDifference(ours, stored(side, name)) <= 1,
                         fmt::format("{} at {}", name, side).c_str());
            }
        }
    }

    void similarityAgreesWithSciPy()
    {
        const QJsonValue expected = parseJson(readFile(fixturePath("campaigns/ssim.json")));
        for (const int side : {40, 144, 224})
            VERIFY_NEAR(structuralSimilarity(stored(side, "source"), stored(side, "defocus")),
                        expected[QString::number(side)].toDouble(), 1e-6);
        VERIFY_NEAR(structuralSimilarity(flat(255), flat(255)), 1, 1e-6);
        // Without variance only the means count.
        const cv::Rect tiny(0, 0, 3, 2);
        VERIFY_NEAR(structuralSimilarity(flat(100)(tiny), flat(50)(tiny)),
                    (10'000 + 6.5025) / (12'500 + 6.5025), 1e-6);
    }

    void fidelityIsSheikhsAndIgnoresGeometricSteps()
    {
        const QJsonObject expected = parseJson(readFile(fixturePath("campaigns/vif.json"))).toObject();
        QVERIFY(expected.size() >= 16);
        for (const QString &name : expected.keys()) {
            const int side = name.section('-', 0, 0).toInt();
            VERIFY_NEAR(
                informationFidelity(stored(side, "source"), stored(side, name.section('-', 1).toStdString())),
                expected[name].toDouble(), 0.003);
        }
        const cv::Mat image = stored(144, "source");
        const auto fidelityOf = [&](const Recipe &recipe) {
            return recipeFidelity(image, recipe, applyRecipe(image, recipe));
        };
        const Step mirror{Transformation::Mirror};
        const Step blur{Transformation::Blur, 2};
        QCOMPARE(fidelityOf({mirror}), 1);
        VERIFY_NEAR(fidelityOf({blur, mirror}), fidelityOf({blur}), 0.01);
        QCOMPARE(informationFidelity(flat(9), flat(200)), 1);
    }

    void eachRepeatsByItsKeyAtAnySize()
    {
        const cv::Mat colour = stored(144, "source");
        cv::Mat grey;
        cv::extractChannel(colour, grey, 1);
        for (const TransformationInfo &info : transformations()) {
            QCOMPARE(infoOf(info.transformation).name, info.name);
            for (const cv::Size size :
                 {cv::Size(1, 1), cv::Size(2, 90), cv::Size(31, 1), cv::Size(28, 28), cv::Size(130, 97)}) {
                for (const cv::Mat &whole : {colour, grey}) {
                    const cv::Mat image = whole(cv::Rect(cv::Point(5, 5), size));
                    const cv::Mat result = applyStep(image, {info.transformation, 5, 7});
                    QVERIFY2(result.size() == size && result.type() == image.type(), info.name);
                    QVERIFY2(
                        largestDifference(result, applyStep(image.clone(), {info.transformation, 5, 7})) == 0,
                        info.name);
                }
            }
            bool keyMatters = false;
            for (std::uint32_t key = 1; key < 8; ++key)
                keyMatters |= largestDifference(applyStep(colour, {info.transformation, 3, key}),
                                                applyStep(colour, {info.transformation, 3, 0})) > 0;
            QVERIFY2(keyMatters == info.isRandom, info.name);
            QVERIFY2((largestDifference(grey, applyStep(grey, {info.transformation, 3})) == 0) ==
                         info.needsColour,
                     info.name);
        }
    }

    void theHighestSeverityChangesMoreThanTheLowest()
    {
        for (const int side : {40, 224}) {
            const cv::Mat image = stored(side, "source");
            for (const TransformationInfo &info : transformations()) {
                const auto change = [&](std::uint8_t severity) {
                    return cv::norm(image, applyStep(image, {info.transformation, severity, 3}));
                };
                const bool movesAll = info.transformation == Transformation::Mirror ||
                                      info.transformation == Transformation::Turn;
                // Saturation fades at 1 and 2, and rises from 3.
                QVERIFY2(movesAll || change(5) > change(info.needsColour ? 3 : 1), info.name);
            }
        }
    }

    void noiseHasItsStatedStrength()
    {
        VERIFY_NEAR(deviationOf(applyStep(flat(128), {Transformation::GaussianNoise, 3})), 0.08, 0.003);
        for (const int level : {20, 128}) {
            const cv::Mat shot = applyStep(flat(level), {Transformation::ShotNoise, 5});
            VERIFY_NEAR(cv::mean(shot)[0], level, 1);
            VERIFY_NEAR(deviationOf(shot), std::sqrt(level / 255.0 / 50), 0.003);
        }
        const cv::Mat impulses = applyStep(flat(128), {Transformation::ImpulseNoise, 5});
        VERIFY_NEAR(cv::countNonZero(impulses == 0) / 3600.0, 0.035, 0.01);
        VERIFY_NEAR(cv::countNonZero(impulses == 255) / 3600.0, 0.035, 0.01);
    }

    void fogSpansWhatItsFormulaGives()
    {
        // (x + s m) max x / (max x + s), with x = 0.8, s = 1 and m from 0 to 1.
        double lowest = 0;
        double highest = 0;
        cv::minMaxIdx(applyStep(flat(204)(cv::Rect(0, 0, 32, 32)), {Transformation::Fog, 4, 1}), &lowest,
                      &highest);
        QCOMPARE(lowest, 91);
        QCOMPARE(highest, 204);
    }

    void motionSmearsAPointWithinFortyFiveDegrees()
    {
        cv::Mat point = flat(0);
        point.at<uchar>(30, 30) = 255;
        const cv::Mat trail = applyStep(point, {Transformation::MotionBlur, 5, 2});
        VERIFY_NEAR(cv::sum(trail)[0], 255, 4);
        std::vector<cv::Point> lit;
        cv::findNonZero(trail, lit);
        QVERIFY(lit.size() >= 5);
        for (const cv::Point place : lit)
            QVERIFY(std::abs(place.y - 30) <= std::abs(place.x - 30));
    }

    void adjustmentsMoveAPointWhereTheySay()
    {
        cv::Mat image = cv::Mat::zeros(9, 9, CV_8U);
        image.at<uchar>(cv::Point(6, 5)) = 200;
        const auto at = [](const cv::Mat &result, int x, int y) { return int(result.at<uchar>(y, x)); };
        QCOMPARE(at(shifted(image, -2, 3), 4, 8), 200);
        QCOMPARE(at(shifted(image, 0.5, 0), 7, 5), 100);
        QCOMPARE(at(zoomed(image, 2), 8, 6), 200);
        QCOMPARE(at(rotated(image, 90), 5, 2), 200);
        QCOMPARE(at(sheared(image, 2), 8, 5), 200);
        QCOMPARE(at(mirrored(image), 2, 5), 200);
        QCOMPARE(at(withLevels(image, 1.5, -20), 6, 5), 255);
        QCOMPARE(at(shifted(flat(9), 3, 0), 0, 0), 0);
        QCOMPARE(at(shifted(flat(9), 3, 0, Fill::Edge), 0, 0), 9);
    }

    void recipesSurviveAsText()
    {
        const Recipe recipe{{Transformation::Fog, 3, 4'000'000'000}, {Transformation::GaussianBlur, 1}};
        QCOMPARE(recipeText(recipe), "fog:3:4000000000 gaussian-blur:1:0");
        QCOMPARE(describeRecipe(recipe), "Fog 3, Gaussian blur 1");
        QVERIFY(parseRecipe(recipeText(recipe)) == recipe);
        for (const char *text : {"fog", "fog:6:0", "fog:0:0", "fog:1:-1", "fog:1:4294967296"})
            VERIFY_CONTAINS(errorOf([&] { parseRecipe(text); }), "not a step");
        VERIFY_CONTAINS(errorOf([] { parseRecipe("hail:1:0"); }), "Choose one of fog, rain");
    }

    void aWorkingImageGivesTheModelTheSameInput()
    {
        const DecodedImage image{stored(224, "source"), 6};
        for (const Preprocessing &steps :
             {Preprocessing{.shape = {3, 32, 48}},
              Preprocessing{.applyExif = true, .shorterSide = 64, .shape = {3, 56, 56}},
              Preprocessing{.crop = {0, 60, 0, 25}, .shape = {1, 20, 60}}}) {
            const cv::Mat working = workingImage(image, steps);
            QCOMPARE(working.channels(), steps.shape.channels);
            QCOMPARE(largestDifference(fitImage({working}, steps), fitImage(image, steps)), 0);
        }
    }
};

LATENTLENS_TEST(TransformationsTest)
#include "TransformationsTest.moc"
