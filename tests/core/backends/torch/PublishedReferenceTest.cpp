#include "tests/core/backends/torch/Answers.h"

#include "core/base/Files.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace latentlens;
using namespace latentlens::test;

class PublishedReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void givesThePublishedLogits_data() { addFileRows({"mnist_lenet5", "gtsrb_stn"}); }

    void givesThePublishedLogits()
    {
        QFETCH(std::string, file);
        const auto parse = [](const std::string &text) {
            return QJsonDocument::fromJson(QByteArray::fromStdString(text));
        };
        const ProcessResult printed =
            runProcess(pythonProgram(), {sourcePath("tests/core/backends/torch/first_test_images.py"),
                                         referencePath(""), file});
        QVERIFY2(printed.status == 0, printed.err.c_str());
        const std::vector<float> image = numbersOf(parse(printed.out).array());
        const QJsonDocument expected = parse(readFile(referencePath("models/expected.json")));

        for (const char *extension : {".pt", ".pth"}) {
            const auto model = openOnCpu(referencePath("models/" + file + extension));
            const ImageShape shape = model->info().input;
            QCOMPARE(shape.values(), std::ssize(image));
            const auto runner = model->createRunner({shape});
            QVERIFY(runner->info().findings.empty());
            VERIFY_NEAR(largestError(runAll(*runner, image, shape)[0],
                                     numbersOf(expected[QString::fromStdString(file)]["first_test_logits"])),
                        0, 1e-5);
        }
    }
};

LATENTLENS_TEST(PublishedReferenceTest)
#include "PublishedReferenceTest.moc"
