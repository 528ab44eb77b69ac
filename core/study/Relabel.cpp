#include "core/base/Json.h"
#include "core/store/Relabels.h"
#include "core/study/Export.h"
#include "core/study/OpenedProject.h"
#include "core/study/SampleFlags.h"
#include "core/study/StudyDiagnosis.h"

namespace latentlens {
namespace flags::relabel {

const Option<std::string> to{
    {.name = "to",
     .label = "Class",
     .help =
         "Their true class. The class that they have confirms it, and takes them off the doubtful labels.",
     .placeholder = "CLASS"}};
const Option<bool> undo{
    Parameter{"undo", Parameter::Type::Flag, "Undo",
              "Takes back the last relabelling, or with --sample all of those samples'."}};
const Option<std::string> out{
    outputFile("out", "Corrected table", "Writes the whole set as a CSV table, with the corrected labels.")};

} // namespace flags::relabel

namespace {

void changeLabels(const Arguments &arguments, const OpenedProject &opened)
{
    const bool undoes = arguments[flags::relabel::undo];
    const bool hasSamples = arguments.has(flags::samples::sample);
    if (undoes ? arguments.has(flags::relabel::to) : hasSamples != arguments.has(flags::relabel::to))
        throw Error(Error::Kind::Usage, {},
                    "Relabelling needs samples and a class, and undoing needs no class.",
                    "Give --sample and --to, or --undo.");
    const std::vector samples =
        hasSamples ? opened.find(arguments[flags::samples::set], arguments[flags::samples::sample])
                   : std::vector<SampleRef>();
    if (!undoes && hasSamples)
        relabel(*opened.project, opened.study, samples,
                opened.study.classIndex(arguments[flags::relabel::to]));
    else if (undoes && (hasSamples ? restoreLabels(*opened.project, opened.study, samples)
                                   : undoRelabel(*opened.project)) == 0)
        throw Error(Error::Kind::Usage, opened.project->folder(),
                    "There is no such relabelling to take back.",
                    "Without flags, relabel lists those that there are.");
}

Result listRelabels(const LoadedStudy &study, const StudyScores &scores)
{
    Table table{.title = "Labels that were corrected or confirmed",
                .columns = {{"Set"}, {"Sample"}, {"In the files"}, {"Now"}},
                .printedRows = 50};
    Result result;
    Json json{{"relabels", Json::array()}, {"sets", Json::object()}};
    for (int set = 0; set < study.setCount(); ++set) {
        const SampleTable &own = *study.tables[set];
        const std::string &name = study.sets[set].name;
        for (const auto &[row, source] : own.sourceLabels) {
            table.rows.push_back(
                {name, own.keys[row], study.className(source), study.className(own.labels[row])});
            json["relabels"].push_back({{"set", name},
                                        {"sample", own.keys[row]},
                                        {"from", source == noClass ? Json() : Json(study.className(source))},
                                        {"to", study.className(own.labels[row])}});
        }
        const double accuracy = scores.sets[set].dispersion.overall.accuracy;
        json["sets"][name] = {{"relabelled", own.correctedCount()}, {"accuracy", accuracy}};
        result.scalars.push_back({name, verdictOn(study, scores, {}, set)});
    }
    if (!table.rows.empty())
        result.tables = {table};
    result.json = jsonText(json);
    return result;
}

class RelabelVerb : public Analysis
{
public:
    std::string name() const override { return "relabel"; }
    std::string summary() const override
    {
        return "Correct labels in the project, undo that, or write the corrected table.";
    }

protected:
    Parameters ownParameters() const override
    {
        return {OpenedProject::parameter(), flags::samples::set,  flags::samples::sample,
                flags::relabel::to,         flags::relabel::undo, flags::relabel::out};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const OpenedProject opened(arguments, context);
        const bool writes = arguments.has(flags::relabel::out);
        // An unknown set is refused before anything changes.
        const int set = writes || arguments.has(flags::samples::set)
                            ? opened.study.setIndex(arguments[flags::samples::set])
                            : 0;
        changeLabels(arguments, opened);
        const LoadedStudy study = loadStudy(*opened.project, context, &opened.study);
        Result result =
            listRelabels(study, scoreStudy(study, scoreSettings(storedScoreArguments(study)), context));
        if (writes) {
            exportLabels(study, set, arguments[flags::relabel::out], context);
            result.scalars.push_back({"Wrote", arguments[flags::relabel::out]});
        }
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createRelabel()
{
    return std::make_unique<RelabelVerb>();
}

} // namespace latentlens
