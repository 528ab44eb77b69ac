#include "core/fuzzing/validity/ValidityReport.h"

#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/extraction/InputSettings.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace latentlens {
namespace {

struct PartScores
{
    Dispersion dispersion;
    double dsc = undefined;
    double similarity = undefined;
};

template <typename T>
std::vector<T> picked(std::span<const T> values, std::span<const int> rows)
{
    std::vector<T> found;
    for (const int row : values.empty() ? std::span<const int>() : rows)
        found.push_back(values[row]);
    return found;
}

double invalidShare(std::span<const float> errors, double threshold)
{
    return double(std::ranges::count_if(errors, [&](float error) { return !(error < threshold); })) /
           double(errors.size());
}

PartScores scorePart(const ValidityReport &report, const SetValidity &set, std::span<const int> rows,
                     Progress &progress)
{
    if (rows.empty())
        return {};
    const StudyScores &scores = report.scores;
    const SampleTable &table = *report.study.tables[set.set];
    const SampleTable &training = report.study.training();
    const std::vector<float> similarities = picked<float>(set.similarities, rows);
    return {scoreDispersion({picked(scores.sets[set.set].values("distance"), rows),
                             picked<int>(table.labels, rows), picked<int>(table.predictions, rows)},
                            {scores.sets.front().values("distance"), training.labels, training.predictions},
                            report.study.classCount(), scores.settings.seed, progress)
                .overall,
            surpriseCoverage(picked(scores.sets[set.set].values("dsa"), rows), scores.settings.buckets).share,
            similarities.empty()
                ? undefined
                : std::accumulate(similarities.begin(), similarities.end(), 0.0) / double(rows.size())};
}

/// The rows are in the order in which they are to be shown.
ImageSet firstImages(const ValidityReport &report, const SetValidity &set, std::span<const int> rows,
                     std::string_view side)
{
    constexpr std::size_t most = 12;
    const SampleTable &table = *report.study.tables[set.set];
    ImageSet images{fmt::format("{}: {} the threshold, each beside its rebuilding",
                                report.study.sets[set.set].name, side)};
    for (const int row : rows.first(std::min(most, rows.size()))) {
        const std::string similarity =
            set.similarities.empty() ? "" : fmt::format(", SSIM {:.2f}", set.similarities[row]);
        images.entries.push_back(
            {report.validator.pictures(set.images->image(row)),
             fmt::format("{}: {}\nerror {:.3g}{}", table.keys[row], report.study.className(table.labels[row]),
                         set.errors[row], similarity)});
    }
    return images;
}

Plot errorPlot(const ValidityReport &report)
{
    constexpr int bins = 60;
    const double width = 1.5 * report.threshold / bins;
    Plot plot{.title = "Rebuilding errors",
              .xTitle = "Mean squared error (the last bin holds all larger ones)",
              .yTitle = "Share of the images",
              .isShare = true};
    std::vector<double> centres(bins);
    Plot::Series fitted{
        .name = "Gamma fit", .style = Plot::Series::Style::Dashes, .colour = Plot::Series::neutral};
    for (int bin = 0; bin < bins; ++bin) {
        fitted.x.push_back(centres[bin] = (bin + 0.5) * width);
        fitted.y.push_back(report.fit.shareBelow((bin + 1) * width) - report.fit.shareBelow(bin * width));
    }
    double highest = 0;
    const auto add = [&](const std::string &name, std::span<const float> errors, int colour) {
        std::vector<double> shares(bins);
        for (const float error : errors)
            shares[std::size_t(std::fmin(error / width, bins - 1))] += 1 / double(errors.size());
        highest = std::max(highest, std::ranges::max(shares));
        plot.series.push_back({.name = name, .x = centres, .y = shares, .colour = colour});
    };
    add("held-out training images", report.validator.nominalErrors(), 0);
    plot.series.push_back(std::move(fitted));
    for (const SetValidity &set : report.sets)
        add(report.study.sets[set.set].name, set.errors, set.set);
    plot.series.push_back({"threshold",
                           {report.threshold, report.threshold},
                           {0, highest},
                           Plot::Series::Style::Dashes,
                           report.study.setCount()});
    return plot;
}

Json addSet(const ValidityReport &report, const SetValidity &set, Result &result, Progress &progress)
{
    const std::string &name = report.study.sets[set.set].name;
    std::vector<int> all(set.errors.size());
    std::ranges::iota(all, 0);
    std::vector<int> valid;
    std::vector<int> invalid;
    for (const int row : all)
        (set.errors[row] < report.threshold ? valid : invalid).push_back(row);

    const double share = double(valid.size()) / double(all.size());
    result.scalars.push_back({"Valid in " + name, share, ValueFormat::Share});
    Json json{{"count", all.size()}, {"valid", valid.size()}, {"valid_share", share}};
    for (const auto &[key, title, rows] : {std::tuple("all", "all", &all),
                                           {"valid_only", "valid", &valid},
                                           {"invalid_only", "invalid", &invalid}}) {
        const auto [dispersion, dsc, similarity] = scorePart(report, set, *rows, progress);
        const auto count = double(rows->size());
        result.tables.front().rows.push_back(
            {name, title, count, dispersion.accuracy, dispersion.lscd, dispersion.ratio, dsc, similarity});
        json[key] = {{"count", rows->size()},
                     {"accuracy", dispersion.accuracy},
                     {"lscd", dispersion.lscd},
                     {"lscd_ratio", dispersion.ratio},
                     {"dsc", dsc},
                     {"mean_ssim", similarity}};
    }

    std::ranges::stable_sort(valid, std::greater(), [&](int row) { return set.errors[row]; });
    std::ranges::stable_sort(invalid, {}, [&](int row) { return set.errors[row]; });
    json["invalid"] = Json::array();
    for (const int row : invalid)
        json["invalid"].push_back(
            {{"sample", report.study.tables[set.set]->keys[row]}, {"error", set.errors[row]}});
    for (const auto &[rows, side] :
         {std::pair(&valid, "valid, just under"), {&invalid, "invalid, just over"}}) {
        if (!rows->empty())
            result.imageSets.push_back(firstImages(report, set, *rows, side));
    }
    return json;
}

} // namespace

Result validityResult(const ValidityReport &report, double seconds, Progress &progress)
{
    using enum ValueFormat;
    const Validator &validator = report.validator;
    const double nominalOver = invalidShare(validator.nominalErrors(), report.threshold);
    const double noiseOver = invalidShare(report.noiseErrors, report.threshold);
    Result result{.tables = {{"Scores with and without the invalid images",
                              {{"Set"},
                               {"Images"},
                               {"Count", Count},
                               {"Accuracy", Share},
                               {"LSCD", Number},
                               {"LSCD ratio", Number},
                               {"DSC", Share},
                               {"Mean SSIM", Number}}}},
                  .plots = {errorPlot(report)}};
    Json json{{"threshold", report.threshold},
              {"false_alarm_rate", report.falseAlarmRate},
              {"gamma", {{"shape", report.fit.shape}, {"scale", report.fit.scale}}},
              {"autoencoder", {{"images", validator.trainingCount()}, {"epochs", validator.epochs()}}},
              {"nominal", {{"count", validator.nominalErrors().size()}, {"invalid_share", nominalOver}}},
              {"noise", {{"count", report.noiseErrors.size()}, {"invalid_share", noiseOver}}}};
    for (const SetValidity &set : report.sets)
        json["sets"][report.study.sets[set.set].name] = addSet(report, set, result, progress);
    json["seconds"] = {{"total", seconds}};
    result.json = jsonText(json);
    result.scalars.append_range(std::vector<Scalar>{
        {"Threshold",
         fmt::format("{:.4g}, for {:g}% false alarms", report.threshold, 100 * report.falseAlarmRate)},
        {"Held-out images over it", fmt::format("{} of {}", formatValue(nominalOver, Share),
                                                grouped(std::ssize(validator.nominalErrors())))},
        {"Noise over it", noiseOver, Share},
        {"Autoencoder's input", describeShape(validator.shape())},
        {"Its training",
         fmt::format("{} x {}", counted(validator.epochs(), "epoch"), grouped(validator.trainingCount()))}});
    return result;
}

} // namespace latentlens
