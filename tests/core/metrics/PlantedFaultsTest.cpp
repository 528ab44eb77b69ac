#include "tests/core/metrics/Diagnosed.h"

using namespace latentlens;
using namespace latentlens::test;

class PlantedFaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void faultsInTheSampleAreNamed() { checkPlantedFaults(fixturePath("sample-logits"), true); }

    void theyAreNamedFromVectorsAlone() { checkPlantedFaults(fixturePath("sample-logits"), false); }
};

LATENTLENS_TEST(PlantedFaultsTest)
#include "PlantedFaultsTest.moc"
