#include "core/analyses/study/Import.h"

#include "core/analyses/study/RunKey.h"
#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Timing.h"
#include "core/model/PreprocessingJson.h"
#include "core/store/TableFiles.h"

#include <algorithm>

namespace latentlens {
namespace {

class Importer
{
public:
    Importer(Project &project, const ImportRequest &request, const ImportPlan &plan, Context &context)
        : m_project(project)
        , m_request(request)
        , m_plan(plan)
        , m_context(context)
        , m_before(project.study())
    {
    }

    Import run(const std::map<std::string, std::string> &settings)
    {
        describeStudy(settings);
        std::vector<StudySet> sets;
        std::vector<Run> runs;
        for (const MappedSet &set : m_plan.sets) {
            const DatasetInfo &info = set.dataset->info();
            const std::string hash = set.dataset->contentHash(m_context);
            runs.push_back(describeExtraction(set, hash));
            sets.push_back({set.name, m_request.sets[sets.size()].path, info.format, hash, runs.back().key});
        }
        // A study in another latent space stays whole until its replacement is.
        const bool extends = m_before.sets.empty() || sharesSpace(m_before, sets.front());
        for (std::size_t index = 0; index < sets.size(); ++index) {
            m_study.tables.push_back(tableFor(index, runs[index]));
            m_study.sets.push_back(sets[index]);
            if (const bool isLast = index + 1 == sets.size(); isLast || extends)
                commit(isLast);
        }
        return {m_study, m_seconds};
    }

private:
    void describeStudy(const std::map<std::string, std::string> &settings)
    {
        m_study.classNames = m_plan.classes.names;
        m_study.classNamesFromUser = !m_request.classNames.empty();
        m_study.settings = settings;
        m_study.findings = m_plan.findings;
        if (!m_plan.model.model)
            return;
        m_study.model = m_request.model;
        m_study.modelHash = m_plan.model.hash;
        m_study.modelFormat = m_plan.model.model->info().format;
        m_study.device = m_plan.network.runner->info().device;
        m_study.layer = m_request.layer;
        m_study.output = m_request.output;
        m_study.preprocessing = m_plan.network.preprocessing;
    }

    Run describeExtraction(const MappedSet &set, const std::string &contentHash) const
    {
        Json inputs{{"data", contentHash},
                    {"classes", m_study.classCount()},
                    {"class_map", Hasher().add(std::as_bytes(std::span(set.classOfLabel))).finishHex()}};
        if (m_plan.model.model)
            inputs.update({{"model", m_study.modelHash},
                           {"runtime", m_plan.model.model->info().runtime},
                           {"layer", m_study.layer},
                           {"output", m_study.output},
                           {"predictions", m_request.usePredictions},
                           {"preprocessing", Json::parse(preprocessingToJson(m_study.preprocessing))}});
        return describeRun("extract", inputs);
    }

    bool sharesSpace(const Study &other, const StudySet &training) const
    {
        return !other.sets.empty() && other.sets.front().tableKey == training.tableKey &&
               other.classNames == m_study.classNames;
    }

    std::shared_ptr<const LatentTable> tableFor(std::size_t index, const Run &run)
    {
        auto table = std::make_shared<LatentTable>();
        if (readStoredRun(m_project, run, [&](const Run &stored) {
                *table = readTable(stored.folder, m_study.classCount());
            }))
            return table;
        const Stopwatch clock;
        const MappedSet &set = m_plan.sets[index];
        *table = m_plan.model.model ? extractImages(set, m_plan.network, optionsFor(index), m_context)
                                    : tableOfVectors(set, m_study.classCount());
        m_context.step("Storing " + set.name, 0, 0);
        m_project.storeRun(run, [&](const std::filesystem::path &folder) { writeTable(folder, *table); });
        m_seconds += clock.seconds();
        return table;
    }

    ExtractionOptions optionsFor(std::size_t index)
    {
        ExtractionOptions options{.keepPredictions = m_request.usePredictions};
        if (index == 0 && m_plan.trial)
            options.headStart = m_plan.trial->batches();
        if (m_context.wantsPartialResults())
            options.preview = [this, index](LatentTable table) {
                if (table.size() == 0)
                    return;
                LoadedStudy partial = m_study;
                partial.sets.push_back({m_request.sets[index].name, m_request.sets[index].path});
                partial.tables.push_back(std::make_shared<LatentTable>(std::move(table)));
                m_context.publish(partial);
            };
        return options;
    }

    /// Sets that we have not reached yet, or that another process has added meanwhile, stay.
    void commit(bool isLast)
    {
        m_project.updateStudy([&](Study &stored) {
            Study next = m_study;
            for (const StudySet &set : stored.sets) {
                const bool replaced = std::ranges::contains(next.sets, set.name, &StudySet::name);
                const bool removed =
                    isLast && std::ranges::contains(m_before.sets, set.name, &StudySet::name);
                if (sharesSpace(stored, next.sets.front()) && !replaced && !removed)
                    next.sets.push_back(set);
            }
            stored = next;
        });
    }

    Project &m_project;
    const ImportRequest &m_request;
    const ImportPlan &m_plan;
    Context &m_context;
    Study m_before;
    LoadedStudy m_study;
    double m_seconds = 0;
};

} // namespace

ImportPlan planAndTell(const ImportRequest &request, Context &context)
{
    ImportPlan plan;
    std::exception_ptr failure;
    try {
        planImport(request, plan, context);
    } catch (...) {
        failure = std::current_exception();
    }
    for (const Finding &finding : plan.findings)
        context.note(finding);
    if (failure)
        std::rethrow_exception(failure);
    return plan;
}

Import importInto(Project &project, const ImportRequest &request, const ImportPlan &plan,
                  const std::map<std::string, std::string> &settings, Context &context)
{
    return Importer(project, request, plan, context).run(settings);
}

OpenedModel openStudyModel(const Study &study, DeviceChoice device, Progress &progress)
{
    if (study.model.empty())
        throw Error(Error::Kind::Usage, {}, "This needs the model, and the project holds ready-made vectors.",
                    "Analyse the model with its images.");
    progress.step("Loading the model", 0, 0);
    OpenedModel model = openModel(study.model, device, progress);
    if (model.hash != study.modelHash)
        throw Error(Error::Kind::Input, study.model, "The model has changed since it was analysed.",
                    "Analyse it again, or put the earlier file back.");
    return model;
}

Network openStudyNetwork(const Study &study, DeviceChoice device, Progress &progress)
{
    const RunRequest request = runRequestFor(study.preprocessing.shape, study.output, logitsLayer);
    return {openStudyModel(study, device, progress).model->createRunner(request), study.preprocessing};
}

} // namespace latentlens
