#include "core/base/Csv.h"
#include "core/base/Files.h"
#include "core/base/Parallel.h"
#include "core/data/ArrayFiles.h"
#include "plugins/stability/report/Report.h"
#include "plugins/stability/report/Tally.h"

namespace latentlens::stability {
namespace {

void writeRows(const std::filesystem::path &file, std::span<const double> values, std::int64_t width)
{
    writeNpy(file, {"<f8", {std::ssize(values) / width, width}, std::as_bytes(values)});
}

void writeBoxes(const Examination &examination, std::int64_t width, Progress &progress)
{
    const std::vector<Record> &records = examination.records();
    std::vector<double> lower(records.size() * width);
    std::vector<double> upper(lower.size());
    parallelFor(std::ssize(records), 1, [&](std::int64_t row, std::int64_t) {
        progress.step("Writing the boxes", row, std::ssize(records));
        const Box box = examination.region().box(examination.samples().features(records[row].sample));
        std::ranges::copy(box.lower, lower.begin() + row * width);
        std::ranges::copy(box.upper, upper.begin() + row * width);
    });
    writeRows(examination.settings().out / "lower.npy", lower, width);
    writeRows(examination.settings().out / "upper.npy", upper, width);
}

} // namespace

void prepareFolder(const Settings &settings)
{
    checkWritable(settings.out);
    createFolders(settings.out);
    for (const char *name : {"samples.csv", "counterexamples.npy"})
        const AtomicFile probe(settings.out / name);
}

void writeFiles(const Examination &examination, Progress &progress)
{
    const Samples &samples = examination.samples();
    const std::filesystem::path &folder = examination.settings().out;
    const std::int64_t width = std::ssize(samples.features(examination.records().front().sample));
    const auto className = [&](int index) { return index == noClass ? "" : samples.classNames()[index]; };
    CsvWriter table(folder / "samples.csv");
    for (const char *title : {"sample", "label", "prediction", "verdict", "seconds", "largest",
                              "counterexample", "becomes", "kind", "amount", "down", "light"})
        table.text(title);
    table.endRow();
    std::vector<double> counterexamples;
    for (const Record &record : examination.records()) {
        progress.checkpoint();
        table.text(samples.key(record.sample))
            .text(className(record.label))
            .text(className(record.prediction));
        table.text(nameOf(standingOf(record, record.trial.verdict)))
            .number(float(record.trial.seconds))
            .number(float(record.largest));
        table.text(record.isUnstable() ? std::to_string(std::ssize(counterexamples) / width) : "");
        table.text(className(record.rival)).text(realityOf(record));
        const Pose &pose = record.witness.pose;
        for (const double value : {pose.amount, pose.down, pose.light})
            table.number(record.hasPose() ? float(value) : NAN);
        table.endRow();
        if (record.isUnstable())
            counterexamples.append_range(examination.counterexample(record));
    }
    if (examination.settings().writesBoxes)
        writeBoxes(examination, width, progress);
    writeRows(folder / "counterexamples.npy", counterexamples, width);
    table.commit();
}

} // namespace latentlens::stability
