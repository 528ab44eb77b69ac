#include "core/fuzzing/validity/ValidityReport.h"

#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/data/Preprocess.h"
#include "core/data/images/ImageFiles.h"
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
    double similarity = set.cases ? 0 : undefined;
    for (const int row : set.cases ? rows : std::span<const int>())
        similarity += double(set.cases->cases[row].similarity) / double(rows.size());
    return {scoreDispersion({picked(scores.sets[set.set].values("distance"), rows),
                             picked<int>(table.labels, rows), picked<int>(table.predictions, rows)},
                            {scores.sets.front().values("distance"), training.labels, training.predictions},
                            report.study.classCount(), scores.settings.seed, progress)
                .overall,
            surpriseCoverage(picked(scores.sets[set.set].values("dsa"), rows), scores.settings.buckets).share,
            similarity};
}

/// The first of the rows that lie nearest to the check's limit, each beside what the check held it against.
ImageSet imagesAtLimit(const ValidityReport &report, const SetValidity &set, std::vector<int> rows,
                       ValidityCheck check, std::string_view title)
{
    constexpr std::size_t most = 12;
    const SampleTable &table = *report.study.tables[set.set];
    const auto [name, values, limit] =
        std::array{std::tuple("error", &set.measures.errors, report.limits.threshold),
                   std::tuple("fidelity", &set.measures.fidelities, report.limits.minFidelity),
                   std::tuple("unfamiliarity", &set.measures.unfamiliarities, 1.0)}[int(check)];
    std::ranges::stable_sort(rows, {},
                             [&](int row) { return std::fmin(std::abs((*values)[row] - limit), HUGE_VAL); });
    rows.resize(std::min(most, rows.size()));
    ImageSet images{fmt::format("{}: {}", report.study.sets[set.set].name, title)};
    const std::optional pictures =
        set.cases ? std::optional(CampaignImages(set.cases->campaign)) : std::nullopt;
    for (const int row : rows) {
        ImageSet::Entry &entry = images.entries.emplace_back();
        if (check == ValidityCheck::Autoencoder)
            entry.pictures = report.validator.pictures(set.images->image(row));
        else if (pictures)
            entry.pictures = {pictures->original(set.cases->cases[row].original), pictures->cornerCase(row)};
        else
            entry.pictures = {toEightBit(fitImage(set.images->image(row), report.study.preprocessing))};
        entry.caption = fmt::format("{}: {}\n{} {:.3g}", table.keys[row],
                                    report.study.className(table.labels[row]), name, (*values)[row]);
    }
    return images;
}

/// For each check, how many fail it.
Json failuresByCheck(std::span<const FailedChecks> failed)
{
    Json json;
    for (int check = 0; const std::string &name : validityCheckNames) {
        json[name] =
            std::ranges::count_if(failed, [&](FailedChecks own) { return own.has(ValidityCheck(check)); });
        ++check;
    }
    return json;
}

Plot errorPlot(const ValidityReport &report)
{
    constexpr int bins = 60;
    const double width = 1.5 * report.limits.threshold / bins;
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
        add(report.study.sets[set.set].name, set.measures.errors, set.set);
    plot.series.push_back({"threshold",
                           {report.limits.threshold, report.limits.threshold},
                           {0, highest},
                           Plot::Series::Style::Dashes,
                           report.study.setCount()});
    return plot;
}

Json addSet(const ValidityReport &report, const SetValidity &set, Result &result, Progress &progress)
{
    const std::string &name = report.study.sets[set.set].name;
    std::vector<int> all(set.measures.errors.size());
    std::ranges::iota(all, 0);
    std::vector<int> valid;
    std::vector<int> invalid;
    for (const int row : all)
        (set.failed[row].any() ? invalid : valid).push_back(row);

    const double share = double(valid.size()) / double(all.size());
    result.scalars.push_back({"Valid in " + name, share, ValueFormat::Share});
    Json json{{"count", all.size()},
              {"valid", valid.size()},
              {"valid_share", share},
              {"invalid_by", failuresByCheck(set.failed)}};
    std::vector<Value> &failures =
        result.tables.back().rows.emplace_back(std::vector<Value>{name, double(all.size())});
    const std::array areMade{report.limits.heedsAutoencoder, !set.measures.fidelities.empty(),
                             !set.measures.unfamiliarities.empty()};
    for (std::size_t check = 0; check < areMade.size(); ++check)
        failures.emplace_back(areMade[check] ? json["invalid_by"][validityCheckNames[check]].get<double>()
                                             : undefined);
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

    std::ranges::stable_sort(invalid, {}, [&](int row) { return set.measures.errors[row]; });
    json["invalid"] = Json::array();
    for (const int row : invalid) {
        const auto figure = [&](const std::vector<float> &values) {
            return values.empty() ? undefined : values[row];
        };
        json["invalid"].push_back({{"sample", report.study.tables[set.set]->keys[row]},
                                   {"error", set.measures.errors[row]},
                                   {"fidelity", figure(set.measures.fidelities)},
                                   {"unfamiliarity", figure(set.measures.unfamiliarities)},
                                   {"fails", set.failed[row].names()}});
    }
    for (const auto &[check, title] : {std::pair(ValidityCheck::Familiarity, "just unfamiliar"),
                                       {ValidityCheck::Fidelity, "just too unfaithful"},
                                       {ValidityCheck::Autoencoder, "rebuilt just too badly"}}) {
        std::vector rows = invalid;
        std::erase_if(rows, [&](int row) { return !set.failed[row].has(check); });
        if (!rows.empty())
            result.imageSets.push_back(imagesAtLimit(report, set, rows, check, title));
    }
    if (!valid.empty())
        result.imageSets.push_back(
            imagesAtLimit(report, set, valid, ValidityCheck::Autoencoder, "valid, but rebuilt worst"));
    return json;
}

} // namespace

Result validityResult(const ValidityReport &report, double seconds, Progress &progress)
{
    using enum ValueFormat;
    const Validator &validator = report.validator;
    const double nominalOver = invalidShare(validator.nominalErrors(), report.limits.threshold);
    const double noiseOver =
        double(std::ranges::count_if(report.noise, &FailedChecks::any)) / double(report.noise.size());
    Result result{.tables = {{"Scores with and without the invalid images",
                              {{"Set"},
                               {"Images"},
                               {"Count", Count},
                               {"Accuracy", Share},
                               {"LSCD", Number},
                               {"LSCD ratio", Number},
                               {"DSC", Share},
                               {"Mean SSIM", Number}}},
                             {"Invalid images by the check that they fail",
                              {{"Set"},
                               {"Images", Count},
                               {"Autoencoder", Count},
                               {"Fidelity", Count},
                               {"Familiarity", Count}}}},
                  .plots = {errorPlot(report)}};
    Json json{{"threshold", report.limits.threshold},
              {"false_alarm_rate", report.falseAlarmRate},
              {"gamma", {{"shape", report.fit.shape}, {"scale", report.fit.scale}}},
              {"autoencoder", {{"images", validator.trainingCount()}, {"epochs", validator.epochs()}}},
              {"nominal", {{"count", validator.nominalErrors().size()}, {"invalid_share", nominalOver}}},
              {"noise",
               {{"count", report.noise.size()},
                {"invalid_share", noiseOver},
                {"invalid_by", failuresByCheck(report.noise)}}},
              {"min_fidelity", report.limits.minFidelity}};
    for (const SetValidity &set : report.sets)
        json["sets"][report.study.sets[set.set].name] = addSet(report, set, result, progress);
    json["seconds"] = {{"total", seconds}};
    result.json = jsonText(json);
    result.scalars.append_range(std::vector<Scalar>{
        {"Autoencoder's threshold",
         fmt::format("{:.4g}, for {:g}% false alarms", report.limits.threshold, 100 * report.falseAlarmRate)},
        {"Held-out images over it", fmt::format("{} of {}", formatValue(nominalOver, Share),
                                                grouped(std::ssize(validator.nominalErrors())))},
        {"Least fidelity", report.limits.minFidelity, Number},
        {"Noise that is rejected", noiseOver, Share},
        {"Autoencoder's input", describeShape(validator.shape())},
        {"Its training",
         fmt::format("{} x {}", counted(validator.epochs(), "epoch"), grouped(validator.trainingCount()))}});
    return result;
}

} // namespace latentlens
