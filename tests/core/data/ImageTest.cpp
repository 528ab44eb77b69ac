#include "core/base/Hash.h"
#include "core/data/ArrayFiles.h"
#include "core/data/Preprocess.h"
#include "core/data/images/ImageFiles.h"
#include "tests/core/data/DataSupport.h"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include <fcntl.h>
#include <unistd.h>

using namespace latentlens;
using namespace latentlens::test;

namespace {

fs::path imageFixture(const fs::path &relative)
{
    return fixturePath("data-images" / relative);
}

std::string standardErrorOf(const std::function<void()> &action)
{
    const ScratchFolder folder;
    const int original = ::dup(STDERR_FILENO);
    const int capture = ::open((folder / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    ::dup2(capture, STDERR_FILENO);
    action();
    ::dup2(original, STDERR_FILENO);
    ::close(capture);
    ::close(original);
    return readFile(folder / "err");
}

} // namespace

class ImageTest : public QObject
{
    Q_OBJECT

private slots:
    void everyFormatAndColourTypeDecodesAsInPillow_data()
    {
        QTest::addColumn<QString>("file");
        for (const fs::path &file : filesOf(imageFixture("formats"), false))
            QTest::newRow(file.filename().c_str()) << file.c_str();
    }

    void everyFormatAndColourTypeDecodesAsInPillow()
    {
        QFETCH(QString, file);
        const cv::Mat rgb = fitImage(readImage(file.toStdString()), {.shape = {3, 0, 0}});
        // Images of 16 bits are compared with their own values, since Pillow clips them.
        QCOMPARE(rgb.depth(), file.contains("/deep") || file.contains("/real") ? CV_32F : CV_8U);
        VERIFY_NEAR(differenceFrom(file.toStdString() + ".npy", rgb), 0, 1e-4);
    }

    void namesAndExtensionsDoNotMatter()
    {
        const ScratchFolder folder;
        for (const char *name : {"größe/猫.JPG", "größe/no extension", "größe/really-png.txt"})
            put(folder / name, readFile(imageFixture("formats/RGB.png")));
        const auto set = openDataset(folder.path());
        QCOMPARE(set->size(), 3);
        for (int sample = 0; sample < 3; ++sample)
            QCOMPARE(differenceFrom(imageFixture("formats/RGB.png.npy"), imagesOf(set).image(sample).pixels),
                     0);
    }

    void aCutOffImageFailsAloneAndSilently()
    {
        const ScratchFolder folder;
        for (const char *name : {"RGB.jpg", "progressive.jpg", "RGB.png", "RGB.bmp", "RGB.ppm", "RGB.tif",
                                 "RGB.webp", "P.gif"}) {
            const std::string whole = readFile(imageFixture("formats") / name);
            put(folder / "a" / name, whole.substr(0, whole.size() * 9 / 10));
        }
        const std::string jpeg = readFile(imageFixture("formats/RGB.jpg"));
        put(folder / "a/mended-end.jpg", jpeg.substr(0, jpeg.size() * 9 / 10) + "\xff\xd9");
        put(folder / "b/whole.png", readFile(imageFixture("formats/deep-alpha.png")));
        const auto set = openDataset(folder.path());
        std::vector<std::string> errors;
        QCOMPARE(standardErrorOf([&] {
                     for (int sample = 0; sample < set->size(); ++sample)
                         errors.push_back(errorOf([&] { imagesOf(set).image(sample); }));
                 }),
                 "");
        QCOMPARE(errors.size(), 10);
        QCOMPARE(errors.back(), "no error");
        for (int sample = 0; sample < 9; ++sample) {
            const std::string &error = errors[sample];
            QVERIFY2(error.contains(set->key(sample)) && error.contains("cut off"), error.c_str());
        }
    }

    void aHugeHeaderIsRefusedByTheLimit()
    {
        for (const fs::path &file : filesOf(imageFixture("huge")))
            VERIFY_CONTAINS(errorOf([&] { readImage(file); }), "the limit is 200,000,000 pixels");
    }

    void orientationIsReportedAndAppliedOnRequest()
    {
        for (int orientation = 1; orientation <= 8; ++orientation) {
            const auto file = [&](const char *extension) {
                return imageFixture(fmt::format("orientations/{}.{}", orientation, extension));
            };
            QCOMPARE(readImage(file("jpg")).orientation, orientation);
            QCOMPARE(readImage(file("jpg")).pixels.cols, 12);
            for (const char *extension : {"png", "webp"}) {
                const DecodedImage image = readImage(file(extension));
                QCOMPARE(image.orientation, orientation);
                QCOMPARE(differenceFrom(imageFixture("orientations/stored.npy"), fitImage(image, {})), 0);
                QCOMPARE(differenceFrom(file("npy"), fitImage(image, {.applyExif = true})), 0);
            }
        }
    }

    void aTiffIsTurnedOnceAsPillowTurnsIt()
    {
        for (int orientation = 1; orientation <= 8; ++orientation) {
            for (const char *kind : {"plain", "packed", "palette", "xmp"}) {
                const fs::path file = imageFixture(fmt::format("orientations/{}.{}.tif", orientation, kind));
                for (const bool applyExif : {false, true})
                    QVERIFY2(differenceFrom(file.string() + ".npy",
                                            fitImage(readImage(file), {.applyExif = applyExif})) == 0,
                             file.c_str());
            }
        }
    }

    void onlyATurnedTiffChangesItsSetsHash()
    {
        for (const auto &[name, isTurned] : {std::pair("3.plain.tif", true),
                                             {"6.xmp.tif", true},
                                             {"1.plain.tif", false},
                                             {"3.jpg", false}}) {
            const ScratchFolder folder;
            fs::copy(imageFixture("orientations") / name, folder.path());
            // The hash under which stored projects hold a folder of one image.
            const std::string piece = Hasher().addField(name).addField(hashFile(folder / name)).finishHex();
            const std::string stored = Hasher()
                                           .addField("image files")
                                           .addField("1 0 false")
                                           .add(std::as_bytes(std::span(&noClass, 1)))
                                           .addField(piece)
                                           .finishHex();
            QCOMPARE(openDataset(folder.path())->contentHash(Progress::none()) != stored, isTurned);
        }
    }

    void resizingMatchesPillowAndTorchvisionToTheBit()
    {
        const RowMatrix cases = readNpyMatrix(imageFixture("resizes/cases.npy"));
        QCOMPARE(cases.rows(), 185);
        for (int row = 0; row < cases.rows(); ++row) {
            const auto at = [&](int column) { return int(cases(row, column)); };
            const cv::Mat fitted =
                fitImage(readImage(imageFixture(fmt::format("resizes/source-{}.ppm", at(0)))),
                         {.shorterSide = at(2),
                          .interpolation = Preprocessing::Interpolation(at(1)),
                          .shape = {at(3), at(4), at(5)}});
            QVERIFY2(differenceFrom(imageFixture(fmt::format("resizes/{}.npy", row)), fitted) == 0,
                     std::to_string(row).c_str());
        }
    }

    void deepImagesAreResizedLikeEightBitOnes()
    {
        DecodedImage image = readImage(imageFixture("resizes/source-0.ppm"));
        const Preprocessing steps{
            .shorterSide = 40, .interpolation = Preprocessing::Interpolation::Bicubic, .shape = {1, 32, 32}};
        const cv::Mat coarse = fitImage(image, steps);
        image.pixels.convertTo(image.pixels, CV_32F, 1 / 255.0);
        QCOMPARE_LE(cv::norm(toEightBit(fitImage(image, steps)), coarse, cv::NORM_INF), 1);
    }

    void normalisingMatchesTorchvisionToTheBit()
    {
        const std::vector<float> expected = readNpyVector<float>(imageFixture("resizes/normalised.npy"));
        std::vector<float> input(expected.size());
        normaliseImage(readImage(imageFixture("resizes/source-3.ppm")).pixels,
                       {.mean = {0.485, 0.456, 0.406}, .deviation = {0.229, 0.224, 0.225}}, input);
        QCOMPARE(input, expected);
    }

    void colourOrderScaleAndCropFollowTheSettings()
    {
        cv::Mat pixels(3, 4, CV_8UC3, cv::Scalar::all(0));
        pixels.at<cv::Vec3b>(1, 2) = {200, 100, 50};
        Preprocessing steps{.crop = {2, 1, 1, 1}, .scale = 255};
        const auto inputFor = [&](Preprocessing::Colour colour) {
            steps.colour = colour;
            std::vector<float> input(3);
            normaliseImage(fitImage({pixels}, steps), steps, input);
            return fmt::format("{:.0f} {:.0f} {:.0f}", input[0], input[1], input[2]);
        };
        QCOMPARE(inputFor(Preprocessing::Colour::Rgb), "200 100 50");
        // Y = 0.299 R + 0.587 G + 0.114 B, U = 0.492 (B - Y) + 128 and V = 0.877 (R - Y) + 128.
        QCOMPARE(inputFor(Preprocessing::Colour::Yuv), "124 92 195");
        steps.mean = {1, 2, 3};
        QCOMPARE(inputFor(Preprocessing::Colour::Bgr), "49 98 197");
        steps.mean = {1, 2};
        VERIFY_CONTAINS(errorOf([&] { inputFor(Preprocessing::Colour::Rgb); }), "has 2 values");
        VERIFY_CONTAINS(errorOf([&] { fitImage({pixels}, {.crop = {2, 0, 2, 0}}); }), "leaves nothing");
    }

    void aWrittenPngReadsBack()
    {
        const ScratchFolder folder;
        for (const char *name : {"RGB.png", "L.png", "deep.png"}) {
            const cv::Mat pixels = readImage(imageFixture("formats") / name).pixels;
            writePng(folder / name, pixels);
            QCOMPARE(cv::norm(readImage(folder / name).pixels, toEightBit(pixels), cv::NORM_INF), 0);
        }
        VERIFY_CONTAINS(errorOf([&] { writePng(folder / "gone/a.png", cv::Mat::zeros(1, 1, CV_8U)); }),
                        "cannot be written");
    }
};

LATENTLENS_TEST(ImageTest)
#include "ImageTest.moc"
