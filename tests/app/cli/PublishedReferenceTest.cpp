#include "core/base/Files.h"
#include "tests/app/Cli.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

Words inputsOf(const QString &network)
{
    if (network == "mnist_lenet5")
        return {"--train", referencePath("mnist/train-images-idx3-ubyte.gz"),
                "--test",  referencePath("mnist/t10k-images-idx3-ubyte.gz"),
                "--mean",  "0.1307",
                "--std",   "0.3081"};
    return {"--train", fixturePath("signs/GTSRB"), "--mean", "0.3337,0.3064,0.3171",
            "--std",   "0.2672,0.2564,0.2629"};
}

} // namespace

class PublishedReferenceTest : public QObject
{
    Q_OBJECT

private slots:
    void everyFormatGivesTheExpectedScores_data()
    {
        QTest::addColumn<QString>("network");
        QTest::addColumn<QString>("ending");
        for (const char *network : {"mnist_lenet5", "gtsrb_stn"}) {
            for (const char *ending : {".pt", ".pth", ".onnx"})
                QTest::addRow("%s%s", network, ending) << QString(network) << QString(ending);
        }
    }

    void everyFormatGivesTheExpectedScores()
    {
        QFETCH(QString, network);
        QFETCH(QString, ending);
        const ScratchFolder folder;
        const QJsonValue expected = parseJson(readFile(referencePath("models/expected.json")))[network];
        const Words analyse{"analyze", "--project", folder.path()};
        const Words model{"--model", referencePath("models") / (network + ending).toStdString(), "--metrics",
                          "lscd,dsc"};
        const QJsonValue sets = cliJson(analyse + model + inputsOf(network))["sets"];
        const QJsonValue test = sets["test"];
        const auto relative = [](const QJsonValue &value, const QJsonValue &wanted) {
            return value.toDouble() / wanted.toDouble();
        };

        QCOMPARE(sets["train"]["count"], expected["train_count"]);
        QCOMPARE(test["count"], expected["test_count"]);
        VERIFY_NEAR(test["accuracy"].toDouble(), expected["test_accuracy"].toDouble(), 1e-5);
        VERIFY_NEAR(relative(sets["train"]["lscd"], expected["train_lscd"]), 1, 1e-4);
        VERIFY_NEAR(relative(test["lscd"], expected["test_lscd"]), 1, 1e-4);
        for (int index = 0; index < expected["test_lscd_per_class"].toArray().size(); ++index)
            VERIFY_NEAR(relative(test["per_class"][index]["lscd"], expected["test_lscd_per_class"][index]), 1,
                        1e-4);
        for (const char *figure : {"min", "mean", "max"})
            VERIFY_NEAR(test["dsa"][figure].toDouble(), expected["test_dsa"][figure].toDouble(), 1e-4);
        // A value on a bucket's edge may round either way.
        VERIFY_NEAR(test["dsc"].toDouble(), expected["test_dsc_upper_2"].toDouble(), 0.0011);
        VERIFY_NEAR(test["dsc_own_range"].toDouble(), expected["test_dsc_own_range"].toDouble(), 0.0011);

        const QJsonValue correct = cliJson(analyse + Words{"--centroids", "correct"})["sets"]["test"];
        VERIFY_NEAR(relative(correct["lscd"], expected["test_lscd_correct_centroids"]), 1, 1e-4);
    }
};

LATENTLENS_TEST(PublishedReferenceTest)
#include "PublishedReferenceTest.moc"
