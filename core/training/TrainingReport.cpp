#include "core/training/TrainingReport.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>

namespace latentlens {
namespace {

struct Figure
{
    const char *title;
    const char *key;
    double EpochFigures::*value;
    ValueFormat format;
    bool isValidation = false;
};

constexpr std::array figures{
    Figure{"Loss", "loss", &EpochFigures::loss, ValueFormat::Number},
    Figure{"Validation loss", "validation_loss", &EpochFigures::validationLoss, ValueFormat::Number, true},
    Figure{"Accuracy", "accuracy", &EpochFigures::accuracy, ValueFormat::Share},
    Figure{"Validation accuracy", "validation_accuracy", &EpochFigures::validationAccuracy,
           ValueFormat::Share, true}};

} // namespace

Result learningCurves(std::span<const EpochFigures> epochs)
{
    Result result;
    Table table{"Epochs", {{"Epoch", ValueFormat::Count}, {"Learning rate"}}};
    std::vector<double> numbers;
    for (const EpochFigures &epoch : epochs) {
        numbers.push_back(double(numbers.size() + 1));
        table.rows.push_back({numbers.back(), fmt::format("{:.3g}", epoch.learningRate)});
    }
    for (const Figure &figure : figures) {
        if (epochs.empty() || std::isnan(epochs.front().*figure.value))
            continue;
        if (!figure.isValidation || result.plots.empty())
            result.plots.push_back({.title = figure.title,
                                    .xTitle = "Epoch",
                                    .yTitle = figure.title,
                                    .isShare = figure.format == ValueFormat::Share});
        Plot::Series series{.name = figure.isValidation ? "validation" : "training", .x = numbers};
        table.columns.push_back({figure.title, figure.format});
        for (std::size_t index = 0; index < epochs.size(); ++index) {
            series.y.push_back(epochs[index].*figure.value);
            table.rows[index].emplace_back(series.y.back());
        }
        // One epoch makes no line.
        series.style = epochs.size() == 1 ? Plot::Series::Style::Points : Plot::Series::Style::Line;
        result.plots.back().series.push_back(std::move(series));
    }
    result.tables.push_back(std::move(table));
    return result;
}

Json epochsJson(std::span<const EpochFigures> epochs)
{
    Json list = Json::array();
    for (const EpochFigures &epoch : epochs) {
        Json entry{{"epoch", list.size() + 1}, {"learning_rate", epoch.learningRate}};
        for (const Figure &figure : figures)
            entry[figure.key] = epoch.*figure.value;
        list.push_back(std::move(entry));
    }
    return list;
}

void requireModel(const TrainingOutcome &outcome)
{
    if (outcome.diverged)
        throw Error(Error::Kind::Usage, {},
                    fmt::format("The training diverged in epoch {}: its loss or weights are no longer "
                                "finite. No model was written.",
                                outcome.epochs.size()),
                    "Lower --learning-rate, and check that the images are normalised.");
}

RowMatrix outputsOf(const Model &model, const Examples &examples, Progress &progress,
                    const std::string &output)
{
    const auto runner =
        model.createRunner({.input = examples.shape, .output = output, .threads = threadBudget()});
    const std::int64_t width = runner->info().classCount;
    const std::int64_t values = examples.shape.values();
    RowMatrix outputs(examples.size(), width);
    std::atomic<std::int64_t> done = 0;
    parallelFor(examples.size(), runner->info().batchSize, [&](std::int64_t begin, std::int64_t end) {
        const std::int64_t count = end - begin;
        progress.step("Testing", done += count, examples.size());
        runner->run(std::span(examples.images).subspan(begin * values, count * values), int(count),
                    {outputs.data() + begin * width, std::size_t(count * width)}, {});
    });
    return outputs;
}

} // namespace latentlens
