#include "tests/core/metrics/Diagnosed.h"

#include "core/base/Files.h"
#include "core/metrics/Prioritisation.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace latentlens::test {
namespace {

constexpr int flippedClass = 2;
constexpr int leakingClass = 7;
constexpr int blurredClass = 5;
constexpr int cutClass = 8;
constexpr int copies = 12;

template <typename T>
std::vector<T> readValues(const std::string &file)
{
    const std::string bytes = readFile(file);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

struct Planted
{
    Samples set;
    std::vector<int> flippedRows;
    std::vector<std::pair<int, int>> leaks;
};

Planted plantFaults(const Samples &test, const Samples &blurred, const Samples &training)
{
    Planted planted;
    std::vector<float> values;
    const auto add = [&](const Samples &from, int row, int label) {
        values.append_range(std::span(from.vectors.data() + row * 10, 10));
        planted.set.labels.push_back(label);
        planted.set.predictions.push_back(from.predictions[row]);
        planted.set.hashes.push_back(from.hashes[row]);
        return int(planted.set.labels.size()) - 1;
    };
    int kept = 0;
    for (int row = 0; row < std::ssize(test.labels); ++row) {
        const int label = test.labels[row];
        if (row % 100 == 0 && label != flippedClass)
            planted.flippedRows.push_back(add(test, row, flippedClass));
        else if (label != cutClass || ++kept <= 5)
            add(label == blurredClass ? blurred : test, row, label);
    }
    for (int row = 0; planted.leaks.size() < copies; ++row) {
        if (training.labels[row] == leakingClass)
            planted.leaks.emplace_back(add(training, row, leakingClass), row);
    }
    planted.set.vectors = matrixOf(10, values);
    return planted;
}

} // namespace

Samples readLogits(const std::filesystem::path &stem)
{
    Samples samples{.labels = readValues<int>(stem.string() + ".labels"),
                    .hashes = readValues<std::uint64_t>(stem.string() + ".hashes")};
    const std::vector<float> logits = readValues<float>(stem.string() + ".logits");
    const int classCount = int(logits.size() / samples.labels.size());
    samples.vectors = matrixOf(classCount, logits);
    for (const float *row = logits.data(); row != logits.data() + logits.size(); row += classCount)
        samples.predictions.push_back(int(std::max_element(row, row + classCount) - row));
    return samples;
}

Diagnosis diagnosisOf(const Samples &set, const Samples &training, int classCount, bool vectorsAreLogits)
{
    const Centroids centroids = computeCentroids(training.view(), classCount, CentroidRule::AllSamples);
    const std::vector<float> own = centroidDistances(set.view(), centroids);
    const std::vector<float> trained = centroidDistances(training.view(), centroids);
    const SetDispersion dispersion = scoreDispersion(
        {own, set.labels, set.predictions}, {trained, training.labels, training.predictions}, classCount, 1);
    std::vector<std::string> names(classCount);
    for (int label = 0; label < classCount; ++label)
        names[label] = "c" + std::to_string(label);
    const auto leadsOf = [&](const Samples &samples) {
        return vectorsAreLogits ? predictionLeads(samples.vectors) : std::vector<float>();
    };
    return diagnose({set.view(), own, leadsOf(set), set.hashes},
                    {training.view(), trained, leadsOf(training), training.hashes}, centroids, dispersion,
                    names);
}

std::string symptomsOf(const Diagnosis &diagnosis)
{
    std::string text;
    for (std::size_t label = 0; label < diagnosis.perClass.size(); ++label) {
        std::string before = (text.empty() ? "" : " ") + std::to_string(label) + ":";
        for (const Symptom symptom : diagnosis.perClass[label].symptoms)
            text += std::exchange(before, ",") + std::string(symptomCode(symptom));
    }
    return text;
}

void checkPlantedFaults(const std::filesystem::path &folder, bool withHashesAndLeads)
{
    const Samples training = readLogits(folder / "train");
    Samples test = readLogits(folder / "test");
    Planted planted = plantFaults(test, readLogits(folder / "blurred"), training);
    if (!withHashesAndLeads) {
        test.hashes.clear();
        planted.set.hashes.clear();
    }
    QCOMPARE(symptomsOf(diagnosisOf(test, training, 10, withHashesAndLeads)), "");

    const Diagnosis diagnosis = diagnosisOf(planted.set, training, 10, withHashesAndLeads);
    const std::string all = symptomsOf(diagnosis);
    const std::map<int, std::pair<Symptom, std::string>> faults{
        {flippedClass, {Symptom::LabelErrors, "check their labels."}},
        {leakingClass, {Symptom::Leaks, "in the training set too: remove the copies"}},
        {blurredClass, {Symptom::Dispersed, "look for blur"}},
        {cutClass, {Symptom::TooFewSamples, "It has only 5 samples"}}};
    for (int label = 0; label < 10; ++label) {
        const ClassDiagnosis &one = diagnosis.perClass[label];
        QVERIFY2(one.symptoms.empty() != faults.contains(label), all.c_str());
        QCOMPARE(one.rank <= 4, faults.contains(label));
        if (faults.contains(label)) {
            QVERIFY2(one.symptoms.front() == faults.at(label).first, all.c_str());
            VERIFY_CONTAINS(one.sentence, faults.at(label).second);
        }
    }

    const std::vector<LabelError> &listed = diagnosis.perClass[flippedClass].labelErrors;
    const auto found = double(std::ranges::count_if(listed, [&](const LabelError &error) {
        return std::ranges::contains(planted.flippedRows, error.row);
    }));
    QCOMPARE_GT(found, 0.6 * planted.flippedRows.size());
    QCOMPARE_GT(found, 0.6 * listed.size());

    QCOMPARE(diagnosis.leaks.size(), copies);
    for (int i = 0; i < copies; ++i) {
        QCOMPARE(std::pair(diagnosis.leaks[i].row, diagnosis.leaks[i].trainingRow), planted.leaks[i]);
        QCOMPARE(diagnosis.leaks[i].sameContent, withHashesAndLeads);
    }
}

} // namespace latentlens::test
