#include "core/base/Text.h"
#include "plugins/stability/report/Report.h"
#include "plugins/stability/report/Tally.h"

#include <fmt/format.h>
#include <opencv2/core.hpp>

namespace latentlens::stability {
namespace {

constexpr std::size_t shownPictures = 60;
constexpr std::size_t shownBoxes = 12;
constexpr std::size_t listedRows = 20;
constexpr std::size_t listedChanges = 6;

cv::Mat pictureOf(const Canvas &canvas, std::span<const double> features)
{
    cv::Mat picture(canvas.height, canvas.width, CV_8UC(canvas.channels));
    for (int feature = 0; feature < canvas.size(); ++feature) {
        const auto [x, y, channel] = canvas.placeOf(feature);
        picture.ptr(y, x)[channel] = cv::saturate_cast<std::uint8_t>(features[feature] * canvas.levels());
    }
    return picture;
}

ImageSet::Entry entryOf(const Examination &examination, const Record &record)
{
    const Samples &samples = examination.samples();
    const std::vector<double> original = samples.features(record.sample);
    const std::vector<double> changed = examination.counterexample(record);
    const std::string how =
        record.hasPose()
            ? examination.settings().perturbation.description(record.witness.pose)
            : counted(std::ssize(record.changes), samples.canvas().channels == 1 ? "pixel" : "value") +
                  " changed" + (record.witness.reality == Reality::Cleared ? ", cleared" : "");
    return {{pictureOf(samples.canvas(), original), pictureOf(samples.canvas(), changed),
             highlightChanges(samples.canvas(), original, changed)},
            fmt::format("Sample {}: {} → {}\n{}, {}", samples.key(record.sample),
                        samples.classNames()[record.prediction], samples.classNames()[record.rival],
                        nameOf(standingOf(record, ProofStatus::Unstable)), how)};
}

void addPictures(const Examination &examination, Result &result)
{
    const Samples &samples = examination.samples();
    const bool isPlainBox = examination.settings().perturbation.change == Change::Epsilon;
    std::array<ImageSet, 3> sets{ImageSet{isPlainBox ? "Counterexamples" : "Realised counterexamples"},
                                 ImageSet{"In the box only"}, ImageSet{"Boxes"}};
    for (const Record &record : examination.records()) {
        if (ImageSet &set = sets[record.isRealised() ? 0 : 1];
            record.isUnstable() && set.entries.size() < shownPictures)
            set.entries.push_back(entryOf(examination, record));
        if (sets[2].entries.size() == shownBoxes)
            continue;
        const std::vector<double> original = samples.features(record.sample);
        const Box box = examination.region().box(original);
        sets[2].entries.push_back(
            {{pictureOf(samples.canvas(), box.lower), pictureOf(samples.canvas(), original),
              pictureOf(samples.canvas(), box.upper)},
             fmt::format("Sample {}: {}\nlower bounds, original, upper bounds", samples.key(record.sample),
                         nameOf(standingOf(record, record.trial.verdict)))});
    }
    for (ImageSet &set : sets) {
        if (!set.entries.empty())
            result.imageSets.push_back(std::move(set));
    }
}

void addTable(const Examination &examination, Result &result)
{
    const Samples &samples = examination.samples();
    Table table{"First counterexamples", {{"Sample"}, {"Prediction"}, {"Becomes"}, {"With"}}};
    for (const Record &record : examination.records()) {
        if (!record.isUnstable() || table.rows.size() == listedRows)
            continue;
        const std::vector<double> original = samples.features(record.sample);
        std::vector<std::string> changes;
        for (const auto &[feature, value] :
             std::span(record.changes).first(std::min(record.changes.size(), listedChanges)))
            changes.push_back(
                fmt::format("{} {:g} → {:.9g}", samples.featureName(feature), original[feature], value));
        if (record.changes.size() > listedChanges)
            changes.push_back(fmt::format("and {} more", record.changes.size() - listedChanges));
        table.rows.push_back({samples.key(record.sample), samples.classNames()[record.prediction],
                              samples.classNames()[record.rival], join(changes, ", ")});
    }
    if (!table.rows.empty())
        result.tables.push_back(std::move(table));
}

} // namespace

cv::Mat highlightChanges(const Canvas &canvas, std::span<const double> original,
                         std::span<const double> changed)
{
    const cv::Vec3d brighter(255, 160, 0);
    const cv::Vec3d darker(60, 170, 255);
    std::vector<double> differences(std::size_t(canvas.width) * canvas.height);
    std::vector<double> greys(differences.size());
    double largest = 32 / canvas.levels();
    for (int feature = 0; feature < canvas.size(); ++feature) {
        const auto [x, y, channel] = canvas.placeOf(feature);
        const int pixel = y * canvas.width + x;
        const double difference = changed[feature] - original[feature];
        if (std::abs(difference) > std::abs(differences[pixel]))
            differences[pixel] = difference;
        largest = std::max(largest, std::abs(difference));
        greys[pixel] += 0.4 * original[feature] * canvas.levels() / canvas.channels;
    }
    // A transformation changes nearly all pixels, so its colours show by how much. A few changes all stand
    // out.
    const bool isSparse = std::ranges::count(differences, 0.0) > 0.9 * double(differences.size());
    cv::Mat picture(canvas.height, canvas.width, CV_8UC3);
    for (std::size_t pixel = 0; pixel < differences.size(); ++pixel) {
        const double difference = differences[pixel];
        const double weight = difference == 0 ? 0
                              : isSparse      ? 1
                                              : std::pow(std::abs(difference) / largest, 0.7);
        picture.ptr<cv::Vec3b>()[pixel] =
            (difference > 0 ? brighter : darker) * weight + cv::Vec3d::all(greys[pixel] * (1 - weight));
    }
    return picture;
}

void addCounterexamples(const Examination &examination, Result &result)
{
    if (examination.samples().canvas().isImage())
        addPictures(examination, result);
    else
        addTable(examination, result);
}

} // namespace latentlens::stability
