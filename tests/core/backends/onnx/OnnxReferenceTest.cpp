#include "tests/core/backends/onnx/OnnxSupport.h"

using namespace latentlens;
using namespace latentlens::test;

class OnnxReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void givesThePublishedLogits_data()
    {
        QTest::addColumn<int>("weightedLayers");
        QTest::newRow("mnist_lenet5") << 5;
        QTest::newRow("gtsrb_stn") << 9;
    }

    void givesThePublishedLogits()
    {
        QFETCH(int, weightedLayers);
        const std::string name = QTest::currentDataTag();
        const QJsonObject expected = readJson(referencePath("models/expected.json"))[name.c_str()].toObject();
        const Values mean = toValues(expected["mean"]);
        const Values deviation = toValues(expected["std"]);
        Values image = toValues(readJson(fixturePath("onnx-reference/first-images.json"))[name.c_str()]);
        for (std::size_t i = 0; i < image.size(); ++i) {
            const std::size_t channel = i * mean.size() / image.size();
            image[i] = (image[i] / 255 - mean[channel]) / deviation[channel];
        }

        const OpenedModel opened = openModel(referencePath("models/" + name + ".onnx"));
        const ImageShape shape = opened.model->info().input;
        const Values logits = runAll(*opened.model->createRunner({shape}), image, shape).front();
        VERIFY_NEAR(largestDifference(logits, toValues(expected["first_test_logits"])), 0, 2e-4);
        if (name == "gtsrb_stn") {
            // The straightened sign has the image's channels, though its grid has its two coordinates last.
            const auto layers = opened.model->layers({shape});
            QCOMPARE(std::ranges::find(layers, "gridsample", &LayerInfo::name)->dimensions, 3);
        }
        QCOMPARE(std::ranges::count(opened.model->layers({shape}), true, &LayerInfo::holdsNeurons),
                 weightedLayers);
    }
};

LATENTLENS_TEST(OnnxReferenceTest)
#include "OnnxReferenceTest.moc"
