#include "core/analyses/Json.h"
#include "core/analyses/campaigns/RejectedCases.h"
#include "core/analyses/study/Export.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace latentlens {
namespace {

void keepMarked(std::vector<SampleRef> &samples, const OpenedProject &opened, const MarkName &mark)
{
    const auto marks = opened.project->marks();
    if (!marks.contains(mark))
        throw Error(Error::Kind::Usage, opened.project->folder(),
                    fmt::format("The project has no {} named \"{}\".",
                                mark.kind == MarkName::Kind::Tag ? "tag" : "saved selection", mark.name),
                    "The verb tag lists them.");
    const std::vector marked = opened.study.find(marks.at(mark));
    std::erase_if(samples, [&](SampleRef sample) { return !std::ranges::binary_search(marked, sample); });
}

void keepSuspects(std::vector<SampleRef> &samples, const std::string &kind, const OpenedProject &opened,
                  const StudyScores &scores, Progress &progress)
{
    std::set<SampleRef> suspects;
    for (int set = 1; set < opened.study.setCount(); ++set) {
        if (!std::ranges::contains(samples, set, &SampleRef::set))
            continue;
        const Diagnosis diagnosis = diagnoseSet(opened.study, scores, set, opened.device, progress);
        for (const Leak &leak : kind == "leaks" ? diagnosis.leaks : std::vector<Leak>())
            suspects.insert({set, leak.row});
        for (const ClassDiagnosis &found : diagnosis.perClass) {
            for (const LabelError &error :
                 kind == "label-errors" ? found.labelErrors : std::vector<LabelError>())
                suspects.insert({set, error.row});
            for (const int row : kind == "near-rival" ? found.rivalRows : std::vector<int>())
                suspects.insert({set, row});
        }
    }
    std::erase_if(samples, [&](SampleRef sample) { return !suspects.contains(sample); });
}

std::vector<SampleRef> chosenSamples(const Arguments &arguments, const OpenedProject &opened,
                                     const StudyScores &scores, Progress &progress)
{
    const LoadedStudy &study = opened.study;
    const int onlySet = arguments.has("set") ? study.setIndex(arguments.text("set")) : -1;
    const int onlyClass = arguments.has("class") ? study.classIndex(arguments.text("class")) : noClass;
    const bool onlyErrors = arguments.flag("errors");
    std::vector<SampleRef> samples;
    // A test order is of the sets under test, unless training is asked for.
    const bool leavesTraining = arguments.has("order-by") && onlySet < 0 && study.setCount() > 1;
    for (int set = leavesTraining ? 1 : 0; set < study.setCount(); ++set) {
        const LatentTable &table = *study.tables[set];
        for (int row = 0; row < table.size() && (onlySet < 0 || set == onlySet); ++row) {
            if ((onlyClass == noClass || table.labels[row] == onlyClass) &&
                (!onlyErrors || table.isMisclassified(row)))
                samples.push_back({set, row});
        }
    }
    if (arguments.has("tag"))
        keepMarked(samples, opened, {MarkName::Kind::Tag, arguments.text("tag")});
    if (arguments.has("selection"))
        keepMarked(samples, opened, {MarkName::Kind::Selection, arguments.text("selection")});
    if (arguments.has("suspects"))
        keepSuspects(samples, arguments.text("suspects"), opened, scores, progress);
    if (samples.empty())
        throw Error(Error::Kind::Usage, {},
                    "No sample meets all of these conditions, so nothing was written.", "Drop one.");
    return samples;
}

/// Takes the rejected corner cases out, or else says how many there are.
void weighRejected(std::vector<SampleRef> &samples, const OpenedProject &opened, bool leavesOut,
                   Context &context)
{
    std::vector<std::vector<bool>> rejected(opened.study.setCount());
    for (int set = 0; set < opened.study.setCount(); ++set) {
        if (const std::optional campaign = campaignOfSet(*opened.project, opened.study.sets[set]))
            rejected[set] = rejectedCases(*opened.project, readCases(*opened.project, *campaign));
    }
    const auto isRejected = [&](SampleRef sample) {
        return sample.row < std::ssize(rejected[sample.set]) && rejected[sample.set][sample.row];
    };
    const std::int64_t count = std::ranges::count_if(samples, isRejected);
    if (leavesOut && count == std::ssize(samples))
        throw Error(Error::Kind::Usage, {}, "All of these cases are rejected, so nothing was written.",
                    "Drop --skip-rejected.");
    if (leavesOut)
        std::erase_if(samples, isRejected);
    else if (count > 0)
        context.note({Finding::Severity::Note,
                      "rejected-cases",
                      fmt::format("{} judged invalid or wrongly labelled.",
                                  counted(count, "corner case among them is", "corner cases among them are")),
                      {{"skip-rejected", "true"}}});
}

ExportFormat chosenFormat(const Arguments &arguments)
{
    const std::string format = arguments.text("format");
    if (format == "npz" || (format.empty() && lowerCase(arguments.text("out")).ends_with(".npz")))
        return ExportFormat::Npz;
    return format == "folders" ? ExportFormat::Folders : ExportFormat::Csv;
}

class Export : public Analysis
{
public:
    std::string name() const override { return "export"; }
    std::string summary() const override
    {
        return "Write samples as a table of scores, as vectors or as images.";
    }

protected:
    Parameters ownParameters() const override
    {
        using Type = Parameter::Type;
        std::vector<std::string> scores;
        for (const SampleScore &score : sampleScores())
            scores.emplace_back(score.name);
        return {OpenedProject::parameter(),
                {.name = "out",
                 .type = Type::Path,
                 .label = "Output",
                 .help = "Give the file to write, or a new folder.",
                 .required = true},
                {.name = "format",
                 .type = Type::Choice,
                 .label = "Format",
                 .help = "csv: scores and tags. npz: latents, labels and predictions. folders: one folder of "
                         "PNG files a "
                         "true class. Without it, an output that ends in .npz is npz and any other csv.",
                 .choices = {"csv", "npz", "folders"}},
                {.name = "set", .label = "Set", .help = "Only this set.", .placeholder = "NAME"},
                {.name = "class", .label = "Class", .help = "Only this true class.", .placeholder = "NAME"},
                {.name = "tag", .label = "Tag", .help = "Only samples with this tag.", .placeholder = "NAME"},
                {.name = "selection",
                 .label = "Selection",
                 .help = "Only this saved selection.",
                 .placeholder = "NAME"},
                {"errors", Type::Flag, "Errors only", "Only misclassified samples."},
                {"skip-rejected", Type::Flag, "Skip rejected cases",
                 "Leaves out the corner cases that are judged invalid or wrongly labelled."},
                {.name = "suspects",
                 .type = Type::Choice,
                 .label = "Suspects",
                 .help = "Only the samples that the diagnosis lists as this.",
                 .choices = {"label-errors", "leaks", "near-rival"}},
                {.name = "order-by",
                 .type = Type::Choice,
                 .label = "Test order",
                 .help = "Puts the likeliest failures first by this score, and gives the order's APFD.",
                 .choices = scores}};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const OpenedProject opened(arguments, context);
        StudyScores scores = opened.scores(context);
        std::vector samples = chosenSamples(arguments, opened, scores, context);
        weighRejected(samples, opened, arguments.flag("skip-rejected"), context);
        Result result{{{"Wrote", fmt::format("{} to {}", counted(std::ssize(samples), "sample"),
                                             arguments.text("out"))}}};
        Json json{{"out", arguments.text("out")}, {"count", samples.size()}};
        if (arguments.has("order-by")) {
            const SampleScore &score = sampleScore(arguments.text("order-by"));
            addSampleScore(scores, score, opened.study, *opened.project, opened.device, context);
            sortForTesting(samples, score, scores);
            const bool isTestOrder = std::ranges::all_of(samples, [&](SampleRef sample) {
                return ordersTests(score, *opened.study.tables[sample.set]);
            });
            if (!isTestOrder)
                context.note(
                    {Finding::Severity::Note, "no-test-order",
                     fmt::format("{} uses the labels here, so this is no order of tests, and has no APFD.",
                                 score.title)});
            const double quality = isTestOrder ? apfdOf(samples, opened.study) : undefined;
            result.scalars.push_back({"APFD", quality, ValueFormat::Share});
            json["apfd"] = quality;
        }
        exportSamples(opened.study, scores, *opened.project, samples, chosenFormat(arguments),
                      arguments.text("out"), context);
        result.json = jsonText(json);
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createExport()
{
    return std::make_unique<Export>();
}

} // namespace latentlens
