#include "core/fuzzing/validity/Checks.h"

#include "core/base/Parallel.h"
#include "core/data/transforms/Fidelity.h"
#include "core/fuzzing/engine/Classifier.h"
#include "core/metrics/algebra/Stage.h"
#include "core/study/Features.h"
#include "core/study/Import.h"
#include "core/study/StudyDiagnosis.h"

namespace latentlens {
namespace {

RowMatrix featuresOfImages(std::span<const cv::Mat> images, const OpenedProject &opened, Progress &progress)
{
    const LoadedStudy &study = opened.study;
    Network network{runnerWithFeatures(*openStudyModel(study, opened.device, progress).model,
                                       runRequestFor(study.preprocessing.shape, study.output, study.layer)),
                    study.preprocessing};
    network.preprocessing.crop = {};
    const Classifier classifier(network);
    const RunnerInfo &info = classifier.info();
    RowMatrix features(std::ssize(images),
                       info.layerDimensions.empty() ? info.classCount : info.layerDimensions.back());
    Stage stage(progress, "Running the model on noise", std::ssize(images));
    parallelFor(std::ssize(images), info.batchSize, [&](std::int64_t begin, std::int64_t end) {
        const Batch batch = classifier.classify(images.subspan(begin, end - begin));
        features.middleRows(begin, end - begin) = batch.layers.empty() ? batch.logits : batch.layers.back();
        stage.advance(end - begin);
    });
    return features;
}

} // namespace

std::vector<FailedChecks> ValidityLimits::judge(const Measures &measures) const
{
    std::vector<FailedChecks> failed(measures.errors.size());
    for (std::size_t row = 0; row < failed.size(); ++row) {
        if (heedsAutoencoder && !(measures.errors[row] < threshold))
            failed[row].add(ValidityCheck::Autoencoder);
        if (!measures.fidelities.empty() && measures.fidelities[row] < float(minFidelity))
            failed[row].add(ValidityCheck::Fidelity);
        if (!measures.unfamiliarities.empty() && measures.unfamiliarities[row] > 1)
            failed[row].add(ValidityCheck::Familiarity);
    }
    return failed;
}

std::vector<float> fidelitiesOf(const CampaignCases &data, int count, Progress &progress)
{
    const CampaignImages images(data.campaign);
    std::vector<float> fidelities(count);
    Stage stage(progress, "Measuring the fidelity of " + data.campaign.name, count);
    parallelFor(count, 16, [&](std::int64_t begin, std::int64_t end) {
        for (int number = int(begin); number < end; ++number) {
            const CornerCase &found = data.cases.at(number);
            fidelities[number] = float(
                recipeFidelity(images.original(found.original), found.recipe, images.cornerCase(number)));
        }
        stage.advance(end - begin);
    });
    return fidelities;
}

void measureUnfamiliarity(std::span<SetValidity> sets, std::span<const cv::Mat> images, Measures &ofImages,
                          const OpenedProject &opened, const StudyScores &scores, Progress &progress)
{
    LoadedStudy judged = opened.study;
    judged.sets.clear();
    judged.tables.clear();
    for (const SetValidity &set : sets) {
        judged.sets.push_back(opened.study.sets[set.set]);
        judged.tables.push_back(opened.study.tables[set.set]);
    }
    std::vector<Vectors> features;
    for (const auto &table : withFeatures(judged, *opened.project, opened.device, progress).tables)
        features.push_back(table->features);
    features.emplace_back(featuresOfImages(images, opened, progress));
    std::vector all =
        unfamiliarities(features, opened.study, scores, *opened.project, opened.device, progress);
    for (std::size_t place = 0; place < all.size(); ++place)
        (place < sets.size() ? sets[place].measures : ofImages).unfamiliarities = std::move(all[place]);
}

std::vector<cv::Mat> noiseImages(ImageShape shape, std::uint64_t seed)
{
    constexpr int count = 500;
    std::vector<cv::Mat> images(count);
    RandomStream random(seed);
    for (cv::Mat &image : images) {
        image.create(shape.height, shape.width, CV_8UC(shape.channels));
        std::generate_n(image.data, shape.values(), [&] { return uchar(random.below(256)); });
    }
    return images;
}

} // namespace latentlens
