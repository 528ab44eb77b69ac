#include "tests/core/metrics/Diagnosed.h"

#include <algorithm>

using namespace latentlens;
using namespace latentlens::test;

namespace {

void copyRow(const Samples &from, int fromRow, Samples &to, int toRow, float nudge = 0)
{
    for (int d = 0; d < from.vectors.cols(); ++d)
        to.vectors(toRow, d) = from.vectors(fromRow, d) + nudge;
}

template <typename Change>
Samples changed(Samples samples, const Change &change)
{
    for (float &value : std::span(samples.vectors.data(), samples.vectors.size()))
        value = change(value);
    return samples;
}

} // namespace

class DiagnosisTest : public QObject
{
    Q_OBJECT

private slots:
    void figuresOfTheWorkedCase()
    {
        const Samples training{matrixOf(2, {0, 0, 2, 0, 0, 4, 0, 8}), {0, 0, 1, 1}, {0, 0, 1, 1}};
        const Samples set{matrixOf(2, {4, 4, 1, 1, 9, 9}), {0, 0, 2}, {1, 0, 0}};
        const Diagnosis diagnosis = diagnosisOf(set, training, 3);
        QCOMPARE(
            symptomsOf(diagnosis),
            "0:too-few-samples,biased-training 1:no-samples,biased-training 2:no-training,too-few-samples");
        const ClassDiagnosis &first = diagnosis.perClass[0];
        QCOMPARE(first.misclassifiedShare, 5.0 / 6);
        QCOMPARE(first.shift, std::hypot(1.5, 2.5));
        QCOMPARE(first.rival, 1);
        QCOMPARE(first.rivalRows, (std::vector{0, 1}));
        QCOMPARE(first.sentence, "It has only 2 samples, too few to judge: add at least 18 more.");
        QCOMPARE(diagnosis.ranking, (std::vector{2, 1, 0}));
    }

    void eachShapeOfAClassHasItsSymptom()
    {
        const Samples training = blobs(1200, 6, 6, 1);
        const Centroids centroids = computeCentroids(training.view(), 6, CentroidRule::AllSamples);
        Samples set = blobs(1200, 6, 6, 2);
        for (int row = 0; row < 1200; ++row) {
            const int label = set.labels[row];
            const double scale = label == 0 ? 1.6 : label == 1 ? 0.5 : 1;
            for (int d = 0; d < 6; ++d)
                set.vectors(row, d) =
                    float(std::lerp(centroids.means(label, d), double(set.vectors(row, d)), scale));
            set.vectors(row, 0) += label == 2 ? 1.4F : 0;
            if (row % 12 == 3)
                set.predictions[row] = 4;
        }
        const Diagnosis diagnosis = diagnosisOf(set, training, 6);
        QCOMPARE(symptomsOf(diagnosis), "0:dispersed 1:narrow 2:shifted 3:confused");
        VERIFY_CONTAINS(diagnosis.perClass[1].sentence, "add harder and more varied samples.");
        VERIFY_CONTAINS(diagnosis.perClass[3].sentence, "Only 50% of its samples");
        VERIFY_CONTAINS(diagnosis.perClass[5].sentence, "Nothing stands out.");
    }

    void aThousandHealthyClassesStayQuietBesideAFaultyOne()
    {
        Samples training = blobs(40'000, 12, 1000, 1);
        Samples set = blobs(30'000, 12, 1000, 2);
        training.predictions.clear();
        set.predictions.clear();
        for (int row = 5; row < 8000; row += 1000)
            set.labels[row] = 700;
        const Diagnosis diagnosis = diagnosisOf(set, training, 1000);
        QCOMPARE(diagnosis.ranking[0], 700);
        // One typical sample in twenty is too near a boundary to be listed.
        QCOMPARE_GE(diagnosis.perClass[700].labelErrors.size(), 7U);
        VERIFY_CONTAINS(diagnosis.perClass[700].sentence,
                        "of its 38 samples look like ordinary members of \"c5\": check their labels.");
        QCOMPARE(diagnosis.perClass[diagnosis.ranking[1]].severity, 0.0);
    }

    void nearlyEqualVectorsAreLeaks()
    {
        for (const int dimensions : {8, 200}) {
            Samples training = blobs(900, dimensions, 3, 1);
            Samples set = blobs(300, dimensions, 3, 2);
            copyRow(training, 40, training, 43);
            copyRow(training, 40, set, 1);
            copyRow(training, 70, set, 4, 1e-4F);
            const Diagnosis diagnosis = diagnosisOf(set, training, 3);
            QCOMPARE(symptomsOf(diagnosis), "1:leaks");
            QCOMPARE(diagnosis.leaks.size(), 2);
            QCOMPARE(diagnosis.leaks[0].trainingRow, 40);
            QCOMPARE(diagnosis.leaks[1].trainingRow, 70);
            QVERIFY(diagnosis.vectorsShowLeaks);
        }
    }

    void vectorsThatMeetByChanceAreNoLeaks()
    {
        const std::vector<std::pair<int, std::function<float(float)>>> models{
            {5, [](float) { return 1.0F; }},
            {5, [](float value) { return value > 0 ? 1.0F : 0.0F; }},
            {3, [](float value) { return std::round(value * 4); }},
            {2, [](float value) { return std::round(value * 30); }},
            {3, [](float value) { return std::max(value - 4, 0.0F); }},
            {4, [](float value) { return std::tanh(value * 2); }},
            {1, [](float value) { return value; }},
            {2, [](float value) { return value; }}};
        for (const auto &[dimensions, model] : models) {
            const Diagnosis diagnosis = diagnosisOf(changed(blobs(3000, dimensions, 2, 2), model),
                                                    changed(blobs(9000, dimensions, 2, 1), model), 2);
            QCOMPARE(diagnosis.leaks.size(), 0);
        }
    }

    void hashesShowLeaksInACollapsedModel()
    {
        const Samples training{
            filledMatrix(40, 3, 1), std::vector(40, 0), {}, std::vector<std::uint64_t>(40)};
        Samples hashed = training;
        hashed.hashes[6] = 77;
        Samples set = training;
        set.hashes[2] = 77;
        const Diagnosis diagnosis = diagnosisOf(set, hashed, 1);
        QCOMPARE(symptomsOf(diagnosis), "0:collapsed,leaks");
        QVERIFY(!diagnosis.vectorsShowLeaks);
        QCOMPARE(diagnosis.leaks.size(), 1);
        QCOMPARE(diagnosis.leaks[0].trainingRow, 6);
        QCOMPARE(diagnosis.perClass[0].rival, noClass);
        VERIFY_CONTAINS(diagnosis.perClass[0].sentence, "and 1 of its 40 samples is in the training set too");
    }

    void emptyAndUnlabelledSetsFinish()
    {
        const Samples training = blobs(90, 30, 2, 1);
        QCOMPARE(symptomsOf(diagnosisOf(blobs(0, 30, 2, 1), training, 2)), "0:no-samples 1:no-samples");
        QCOMPARE(symptomsOf(diagnosisOf(training, blobs(0, 30, 2, 1), 2)), "0:no-training 1:no-training");
        QCOMPARE(diagnosisOf({training.vectors, std::vector(90, noClass)}, training, 2).leaks.size(), 90);
    }
};

LATENTLENS_TEST(DiagnosisTest)
#include "DiagnosisTest.moc"
